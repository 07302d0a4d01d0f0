"""A Gaussian process with a Matérn kernel, whose hyperparameters maximise the evidence.

For classification it regresses on the one-hot labels, and a softmax turns its means into
probabilities (Rasmussen and Williams 2006, section 6.5).
"""

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from lapex.estimators.baselines.base import Baseline, Folds

TUNING_ROWS = 300
"""The evidence is computed on this many random rows. The predictions use all the rows."""
MOST_LENGTH_SCALES = 20
"""With more inputs than this, they share one length scale."""
PREDICTION_ROWS = 2048


class GaussianProcess(Baseline):
    def tune(self, x: np.ndarray, y: np.ndarray, folds: Folds) -> None:
        inputs = x.shape[1]
        lengths = np.full(inputs if inputs <= MOST_LENGTH_SCALES else 1, np.sqrt(inputs))
        signal = ConstantKernel(1, (1e-3, 1e3)) * Matern(lengths, (0.1, 1e3), nu=2.5)
        rows = np.random.default_rng(self.seed).permutation(len(x))[:TUNING_ROWS]
        model = GaussianProcessRegressor(signal + WhiteKernel(0.1, (1e-5, 10)))
        self.kernel = model.fit(x[rows], y[rows] - y.mean(0)).kernel_

    def train(self, x: np.ndarray, y: np.ndarray) -> None:
        signal, noise = self.kernel.k1, self.kernel.k2.noise_level
        self.centre = y.mean(0)
        self.model = GaussianProcessRegressor(signal, alpha=noise, optimizer=None)
        self.model.fit(x, y - self.centre)

    def outputs(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        parts = np.split(x, range(PREDICTION_ROWS, len(x), PREDICTION_ROWS))
        found = [self.model.predict(part, return_std=True) for part in parts]
        means, deviations = (
            np.concatenate(a).reshape(len(x), -1) for a in zip(*found, strict=True)
        )
        return means + self.centre, deviations[:, 0] ** 2
