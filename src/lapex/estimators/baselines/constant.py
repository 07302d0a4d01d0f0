"""Ignores the inputs, and predicts the targets' mean or the classes' frequencies."""

import numpy as np

from lapex.estimators.baselines.base import Baseline, log_frequencies


class Constant(Baseline):
    def train(self, x: np.ndarray, y: np.ndarray) -> None:
        self.value = log_frequencies(y) if self.classifies else y.mean(0)
        self.variance = y.var() / len(y)

    def outputs(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.tile(self.value, (len(x), 1)), np.full(len(x), self.variance)
