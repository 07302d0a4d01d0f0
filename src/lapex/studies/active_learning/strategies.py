"""The ways to choose a batch. Each returns positions in the pool, and sees none of its labels."""

from collections.abc import Callable

import numpy as np

from lapex.api.model import Model

Strategy = Callable[[Model, np.ndarray, int], np.ndarray]


def random_picks(model: Model, pool: np.ndarray, count: int) -> np.ndarray:
    """The pool is in random order, so its first rows are a random sample."""
    return np.arange(count)


def top_variances(model: Model, pool: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(-model.predict(pool).epistemic, kind="stable")[:count]


BY_NAME: dict[str, Strategy] = {
    "random_picks": random_picks,
    "top_variances": top_variances,
    "select": Model.select,
}
