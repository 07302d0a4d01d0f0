from itertools import permutations

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad

from lapex.metrics.regression import crps, nll, rmse
from lapex.metrics.sparsification import ause, ause_sum
from lapex.metrics.state_coverage import state_coverage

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


def test_crps_is_the_integral_of_the_squared_gap_between_the_distributions():
    def gap(value):
        return (stats.norm.cdf(value, 1, 2) - (value >= 2.5)) ** 2

    integral = quad(gap, -30, 2.5)[0] + quad(gap, 2.5, 30)[0]
    assert crps(np.array([2.5]), np.array([1.0]), np.array([4.0])) == pytest.approx(integral)


def test_state_coverage_counts_cells_in_each_pair_of_varying_dimensions():
    line = np.arange(20.0)
    states = np.stack([line, line, 0 * line, line % 2], 1)
    assert state_coverage(states, states.min(0), states.max(0)) == pytest.approx(100 * 20 / 400)
    assert state_coverage(states[:5, :1], np.zeros(1), np.full(1, 19.5)) == pytest.approx(25)
