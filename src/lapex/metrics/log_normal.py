"""Predictions of a positive target whose logarithm is Gaussian."""

import numpy as np
from scipy.special import ndtr, ndtri

from lapex.metrics import regression
from lapex.metrics.sparsification import ause, ause_sum


def in_units(moments: np.ndarray, is_logged: np.ndarray) -> np.ndarray:
    """Turn the logarithm's moments into the target's, in the columns that are logged.

    `moments` is (3, rows, k): the mean, and the aleatoric and epistemic variances. The target's two
    variances follow the law of total variance, so they still add up to the total.
    """
    mean, aleatoric, epistemic = moments
    with np.errstate(over="ignore", invalid="ignore"):  # the caller refuses what isn't finite
        centre = np.exp(mean + (aleatoric + epistemic) / 2)
        variances = np.exp(epistemic) * np.expm1(aleatoric), np.expm1(epistemic)
        of_target = [centre, *(centre**2 * variance for variance in variances)]
    return np.where(is_logged, of_target, moments)


def as_gaussian(
    mean: np.ndarray, variance: np.ndarray, is_logged: np.ndarray | bool
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of the logarithm in the logged columns, and of the target elsewhere."""
    positive = np.where(is_logged, mean, 1)
    spread = np.log1p(variance / positive**2)
    centre = np.log(positive) - spread / 2
    return np.where(is_logged, centre, mean), np.where(is_logged, spread, variance)


def interval(
    mean: np.ndarray, variance: np.ndarray, is_logged: np.ndarray | bool, deviations: float
) -> tuple[np.ndarray, np.ndarray]:
    """The central interval that spans this many of the Gaussian's deviations on each side."""
    centre, spread = as_gaussian(mean, variance, is_logged)
    ends = np.array([centre + sign * deviations * np.sqrt(spread) for sign in (-1, 1)])
    low, high = np.exp(ends, out=ends, where=is_logged)
    return low, high


def all_scores(y: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> dict[str, float]:
    """The scores of `regression.all_scores`, in the target's units.

    The CRPS has the closed form of Baran and Lerch (2015).
    """
    centre, spread = as_gaussian(mean, variance, True)
    of_logarithm, deviation = regression.all_scores(np.log(y), centre, spread), np.sqrt(spread)
    z = (np.log(y) - centre) / deviation
    crps = y * (2 * ndtr(z) - 1) - 2 * mean * (ndtr(z - deviation) - ndtr(-deviation / np.sqrt(2)))
    return {
        "rmse": regression.rmse(y, mean),
        "nll": of_logarithm["nll"] + float(np.log(y).mean()),
        "ause_sum": ause_sum(abs(y - mean), variance),
        "ause": ause(abs(y - mean), variance),
        "crps": float(crps.mean()),
        "coverage": of_logarithm["coverage"],
    }


def target_scores(
    y: np.ndarray, mean: np.ndarray, variance: np.ndarray, is_logged: bool
) -> dict[str, float]:
    """The metrics of `compare` for one target, which is log-normal or else Gaussian."""
    low, high = interval(mean, variance, np.array(is_logged), ndtri(0.975))
    found = (all_scores if is_logged else regression.all_scores)(y, mean, variance)
    return found | {"width": float((high - low).mean())}
