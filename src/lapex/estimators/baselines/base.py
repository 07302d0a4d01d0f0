"""What the baselines share: their uncertainty is calibrated on rows that they didn't fit."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax, softmax

Folds = Sequence[tuple[np.ndarray, np.ndarray]]
"""The training rows and the held-out rows of each fold."""

NOISE_RANGE = (1e-10, 1e4)
"""The limits of a noise variance, for a standardised target."""
FACTOR_RANGE, TEMPERATURE_RANGE = (0.2, 5), (1e-2, 1e2)


class Baseline(ABC):
    """Takes standardised inputs x (rows, inputs), and y (rows, k).

    For regression, y is one standardised target. For classification, it is one-hot.
    """

    epistemic_factor = 1.0

    def __init__(self, classifies: bool, seed: int) -> None:
        self.classifies, self.seed = classifies, seed

    def tune(self, x: np.ndarray, y: np.ndarray, folds: Folds) -> None:  # noqa: B027
        """Choose any hyperparameters."""

    @abstractmethod
    def train(self, x: np.ndarray, y: np.ndarray) -> None:
        """Fit with the chosen hyperparameters. A second call replaces the first's fit."""

    @abstractmethod
    def outputs(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The means or the logits (rows, k), and the variance (rows,) of the mean."""

    def cross_validate(
        self, x: np.ndarray, y: np.ndarray, folds: Folds
    ) -> tuple[np.ndarray, np.ndarray]:
        """Tune, and return the `outputs` for the held-out rows of all the folds in turn."""
        self.tune(x, y, folds)
        found = []
        for train, test in folds:
            self.train(x[train], y[train])
            found.append(self.outputs(x[test]))
        outputs, variances = map(np.concatenate, zip(*found, strict=True))
        return outputs, variances

    def fit(self, x: np.ndarray, y: np.ndarray, folds: Folds) -> Self:
        outputs, variances = self.cross_validate(x, y, folds)
        held_out = np.concatenate([test for _, test in folds])
        if self.classifies:
            self.temperature = fit_temperature(outputs, y[held_out])
            self.floor = 1 / (len(held_out) + y.shape[1])
        else:
            self.fit_noise(x[held_out], (outputs - y[held_out])[:, 0] ** 2, variances)
        self.train(x, y)
        return self

    def fit_noise(self, x: np.ndarray, squared_errors: np.ndarray, epistemic: np.ndarray) -> None:
        """Fit a noise variance, and a factor on the model's own variance, to held-out errors."""

        def loss(logarithms: np.ndarray) -> float:
            noise, factor = np.exp(logarithms)
            total = noise + factor * epistemic
            return np.mean(np.log(total) + squared_errors / total)

        start = np.log([np.clip(squared_errors.mean(), *NOISE_RANGE), 1])
        best = minimize(loss, start, bounds=np.log([NOISE_RANGE, FACTOR_RANGE]))
        self.noise, self.epistemic_factor = np.exp(best.x)

    def noise_at(self, x: np.ndarray) -> np.ndarray:
        return np.full(len(x), self.noise)

    def moments(self, x: np.ndarray) -> np.ndarray:
        """The mean, and the aleatoric and epistemic variances: (3, rows)."""
        means, epistemic = self.outputs(x)
        return np.array([means[:, 0], self.noise_at(x), self.epistemic_factor * epistemic])

    def probabilities(self, x: np.ndarray) -> np.ndarray:
        """No class gets less than the held-out rows can rule out."""
        scaled = softmax(self.outputs(x)[0] / self.temperature, axis=1)
        return (1 - self.floor) * scaled + self.floor / scaled.shape[1]


def fit_temperature(logits: np.ndarray, y: np.ndarray) -> float:
    """The divisor of the logits that gives the lowest NLL (Guo et al. 2017)."""

    def loss(log_temperature: float) -> float:
        return -(log_softmax(logits / np.exp(log_temperature), axis=1) * y).sum()

    return np.exp(minimize_scalar(loss, bounds=np.log(TEMPERATURE_RANGE)).x)


def log_frequencies(y: np.ndarray) -> np.ndarray:
    """The log of each class's share, after one more row of each."""
    return np.log((y.sum(0) + 1) / (len(y) + y.shape[1]))


def as_logits(probabilities: np.ndarray, seen: np.ndarray, classes: int) -> np.ndarray:
    """scikit-learn leaves out the classes that it hasn't `seen`. They get a very low logit."""
    full = np.zeros((len(probabilities), classes))
    full[:, seen] = probabilities
    return np.log(full + 1e-6)
