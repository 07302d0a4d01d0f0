"""The area under the sparsification error (Ilg et al. 2018): does uncertainty rank the errors?"""

import numpy as np


def _remaining_error(errors: np.ndarray, ranking: np.ndarray) -> np.ndarray:
    """The mean error left after removing the 0 … n-1 points that rank highest.

    Tied points count with their group's mean error, which is the average over all their orders.
    """
    _, group, sizes = np.unique(ranking, return_inverse=True, return_counts=True)
    ascending = np.repeat(np.bincount(group, errors) / sizes, sizes)
    return (ascending.cumsum() / np.arange(1, len(errors) + 1))[::-1]


def sparsification_curves(
    errors: np.ndarray, uncertainty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return two curves of the absolute errors (n,): ranked by uncertainty, and by error."""
    return _remaining_error(errors, uncertainty), _remaining_error(errors, errors)


def ause_sum(errors: np.ndarray, uncertainty: np.ndarray) -> float:
    """The thesis's form: the gap after removing 1 … n-1 points, integrated with unit spacing.

    It is in the targets' units and grows with n.
    """
    model, oracle = sparsification_curves(errors, uncertainty)
    return float(np.trapezoid((model - oracle)[1:]))


def ause(errors: np.ndarray, uncertainty: np.ndarray) -> float:
    """The usual form: the mean gap over the fraction removed, relative to the mean error."""
    model, oracle = sparsification_curves(errors, uncertainty)
    return float(np.mean(model - oracle) / oracle[0]) if oracle[0] else 0.0
