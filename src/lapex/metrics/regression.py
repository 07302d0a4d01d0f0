"""Accuracy and likelihood of Gaussian predictions (thesis section 3.2)."""

import numpy as np
from scipy.special import ndtr

from lapex.metrics.intervals import coverage
from lapex.metrics.sparsification import ause, ause_sum


def rmse(y: np.ndarray, mean: np.ndarray) -> float:
    return float(np.sqrt(np.mean((y - mean) ** 2)))


def nll(y: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> float:
    """The mean negative log-likelihood."""
    return float(np.mean(np.log(2 * np.pi * variance) + (y - mean) ** 2 / variance) / 2)


def crps(y: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> float:
    """The mean continuous ranked probability score (Gneiting and Raftery 2007)."""
    z = (y - mean) / np.sqrt(variance)
    standard = z * (2 * ndtr(z) - 1) + np.sqrt(2 / np.pi) * np.exp(-(z**2) / 2) - np.pi**-0.5
    return float(np.mean(np.sqrt(variance) * standard))


def scores(y: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> dict[str, float]:
    """The metrics of Table 3.1. `variance` is the total, aleatoric plus epistemic."""
    errors = np.abs(y - mean)
    return {
        "rmse": rmse(y, mean),
        "nll": nll(y, mean, variance),
        "ause_sum": ause_sum(errors, variance),
        "ause": ause(errors, variance),
    }


def all_scores(y: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> dict[str, float]:
    """Return `scores`, the CRPS, and the percentage of points inside the 95% interval."""
    held = 100 * float(coverage(y, mean, variance, np.array([0.95]))[0])
    return scores(y, mean, variance) | {"crps": crps(y, mean, variance), "coverage": held}
