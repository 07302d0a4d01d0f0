"""The coverage of central Gaussian prediction intervals."""

import numpy as np
from scipy.special import ndtri

LEVELS = np.linspace(0.05, 0.95, 19)
"""The nominal levels of a calibration curve."""


def coverage(
    y: np.ndarray, mean: np.ndarray, variance: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """The share of the n points inside the interval of each nominal level."""
    distances = np.abs(y - mean) / np.sqrt(variance)
    return (distances[:, None] <= ndtri((1 + levels) / 2)).mean(0)
