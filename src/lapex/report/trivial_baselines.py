"""The scores of the simplest predictions. A method that can't beat them earns no praise."""

from collections.abc import Iterable

import numpy as np

from lapex.metrics.regression import nll
from lapex.support.randomness import split_state
from lapex.support.registry import PROBLEMS


def constant_gaussian_nll(problem: str, seeds: Iterable[int], part: str = "") -> float:
    """The mean test NLL of one Gaussian with the mean and variance of the training targets.

    The splits are the seeds' fresh ones. On the simulated data, a `part` of "_in" or "_out" keeps
    only the test points in or out of distribution.
    """
    values = []
    for seed in seeds:
        split = PROBLEMS[problem].load()(split_state(seed))
        y, known = split["y_test"], split["y_train"]
        y = y[split["in_distribution"] == (part == "_in")] if part else y
        values.append(nll(y, known.mean(), known.var()))
    return float(np.mean(values))


def least_squares(problem: str, seeds: Iterable[int]) -> tuple[float, float]:
    """The mean test NLL and RMSE of a linear model, whose variance is that of its residuals."""
    scores = []
    for seed in seeds:
        split = PROBLEMS[problem].load()(split_state(seed))
        known, new = (np.insert(split[name], 0, 1, axis=1) for name in ("x_train", "x_test"))
        weights = np.linalg.lstsq(known, split["y_train"])[0]
        variance, predicted = np.var(split["y_train"] - known @ weights), new @ weights
        error = np.sqrt(np.mean((split["y_test"] - predicted) ** 2))
        scores.append((nll(split["y_test"], predicted, variance), error))
    mean_nll, mean_rmse = np.mean(scores, axis=0)
    return mean_nll, mean_rmse
