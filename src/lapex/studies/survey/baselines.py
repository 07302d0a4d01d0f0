"""What a prediction that ignores its input scores on the survey's problems."""

from collections.abc import Iterable

from lapex.datasets.digits import HELD_OUT_CLASSES
from lapex.reporting.trivial_baselines import constant_gaussian_nll, uniform_nll

DIGITS = 10


def trivial_nll(problem: str, metric: str, seeds: Iterable[int]) -> float:
    """A constant Gaussian's NLL or, on the digits, that of uniform probabilities."""
    if problem == "digits":
        return uniform_nll(DIGITS - len(HELD_OUT_CLASSES))
    return constant_gaussian_nll(problem, seeds, metric.removeprefix("nll"))
