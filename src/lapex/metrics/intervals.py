"""How often central Gaussian intervals hold the truth."""

import numpy as np
from scipy.special import ndtri


def coverage(
    y: np.ndarray, mean: np.ndarray, variance: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """The share of the n points inside the interval of each nominal level."""
    distances = np.abs(y - mean) / np.sqrt(variance)
    return (distances[:, None] <= ndtri((1 + levels) / 2)).mean(0)
