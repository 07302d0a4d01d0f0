"""Accuracy and likelihood of Gaussian predictions (thesis section 3.2)."""

import numpy as np

from lapex.metrics.sparsification import ause, ause_sum


def rmse(y: np.ndarray, mean: np.ndarray) -> float:
    return float(np.sqrt(np.mean((y - mean) ** 2)))


def nll(y: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> float:
    """The mean negative log-likelihood."""
    return float(np.mean(np.log(2 * np.pi * variance) + (y - mean) ** 2 / variance) / 2)


def scores(y: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> dict[str, float]:
    """The metrics of Table 3.1. `variance` is the total, aleatoric plus epistemic."""
    errors = np.abs(y - mean)
    return {
        "rmse": rmse(y, mean),
        "nll": nll(y, mean, variance),
        "ause_sum": ause_sum(errors, variance),
        "ause": ause(errors, variance),
    }
