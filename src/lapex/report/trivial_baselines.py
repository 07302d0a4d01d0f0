"""The NLL of predictions that ignore their input. A method that can't beat them earns no praise."""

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
