from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from lapex.metrics.regression import nll, rmse
from lapex.metrics.sparsification import ause, ause_sum

ERRORS = np.array([1.0, 2, 3, 4])


def test_ause_of_perfect_and_reversed_rankings():
    assert ause(ERRORS, ERRORS) == ause_sum(ERRORS, ERRORS) == 0
    assert ause(ERRORS, -ERRORS) == pytest.approx(0.6)
    assert ause_sum(ERRORS, -ERRORS) == pytest.approx(4)
    assert ause(0 * ERRORS, ERRORS) == 0


@pytest.mark.parametrize("metric", [ause, ause_sum])
def test_ties_score_the_mean_over_their_orders(metric):
    tied, orders = np.array([5.0, 5, 5, 1]), [list(order) for order in permutations(range(4))]
    broken = np.mean([metric(ERRORS, tied + 0.1 * np.array(order)) for order in orders])
    for order in orders:
        assert metric(ERRORS[order], tied[order]) == pytest.approx(broken)


def test_ause_sum_equals_removing_points_one_by_one():
    errors, uncertainty = np.random.default_rng(0).random((2, 30))
    gaps = [
        errors[np.argsort(uncertainty)][:-n].mean() - np.sort(errors)[:-n].mean()
        for n in range(1, 30)
    ]
    assert ause_sum(errors, uncertainty) == pytest.approx(sum(gaps) - (gaps[0] + gaps[-1]) / 2)


def test_nll_and_rmse():
    y, mean, variance = np.random.default_rng(0).random((3, 30))
    assert nll(y, mean, variance) == pytest.approx(
        -stats.norm(mean, variance**0.5).logpdf(y).mean()
    )
    assert rmse(np.array([3.0, -1]), np.array([0.0, 3])) == pytest.approx(12.5**0.5)
