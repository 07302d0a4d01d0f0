"""Splits a regression problem into training and test rows."""

from lapex.records import Arrays
from lapex.studies.regression.settings import UCI_BENCHMARK
from lapex.support.randomness import split_state
from lapex.support.registry import PROBLEMS


def split(problem: str, seed: int) -> Arrays:
    """Make one seed's split. The thesis's own problems have the same split for every seed."""
    make_split = PROBLEMS[problem].load()
    if problem.endswith("_resampled"):
        return make_split(split_state(seed))
    return make_split(seed) if problem == UCI_BENCHMARK else make_split()
