from itertools import permutations

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad

from lapex.metrics.mixing import convergence_warning
from lapex.metrics.regression import all_scores, crps, nll, rmse
from lapex.metrics.sparsification import ause, ause_sum
from lapex.metrics.state_coverage import state_coverage
from lapex.studies.regression.metrics import score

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


def test_ause_equals_removing_points_one_by_one():
    errors, uncertainty = np.random.default_rng(0).random((2, 30))
    gaps = [
        errors[np.argsort(uncertainty)][:-n].mean() - np.sort(errors)[:-n].mean()
        for n in range(1, 30)
    ]
    assert ause_sum(errors, uncertainty) == pytest.approx(sum(gaps) - (gaps[0] + gaps[-1]) / 2)
    assert ause(errors, uncertainty) == pytest.approx(sum(gaps) / 30 / errors.mean())


def test_nll_and_rmse():
    y, mean, variance = np.random.default_rng(0).random((3, 30))
    assert nll(y, mean, variance) == pytest.approx(
        -stats.norm(mean, variance**0.5).logpdf(y).mean()
    )
    assert rmse(np.array([3.0, -1]), np.array([0.0, 3])) == pytest.approx(12.5**0.5)


def test_crps_is_the_integral_of_the_squared_gap_between_the_distributions():
    def integral(y, mean, variance):
        normal = stats.norm(mean, variance**0.5)
        below = quad(lambda value: normal.cdf(value) ** 2, -30, y)[0]
        return below + quad(lambda value: normal.sf(value) ** 2, y, 30)[0]

    rows = np.array([[2.5, 1, 4], [-1, 0.5, 0.25]])
    assert crps(*rows.T) == pytest.approx(np.mean([integral(*row) for row in rows]))


def test_the_scores_rank_absolute_errors_and_cover_at_95_percent():
    y, deviations = 7 + ERRORS * [1, -1, 1, -1], np.array([4, 3, 3 / 1.95, 1])
    found = all_scores(y, np.full(4, 7.0), deviations**2)  # the ranking is reversed
    assert (found["ause"], found["ause_sum"], found["coverage"]) == pytest.approx((0.6, 4, 75))


def test_saved_predictions_are_scored_in_and_out_of_distribution_with_both_variances():
    y, mean, aleatoric, epistemic = np.random.default_rng(0).random((4, 10))
    saved = {"y_test": y, "mean": mean, "aleatoric": aleatoric, "epistemic": epistemic}
    found = score("simulated", saved | {"in_distribution": np.arange(10) < 7})
    losses = -stats.norm(mean, np.sqrt(aleatoric + epistemic)).logpdf(y)
    expected = losses.mean(), losses[:7].mean(), losses[7:].mean()
    assert (found["nll"], found["nll_in"], found["nll_out"]) == pytest.approx(expected)


def test_state_coverage_counts_cells_in_each_pair_of_varying_dimensions():
    line = np.arange(20.0)
    states = np.stack([line, line, 0 * line, line % 2], 1)
    assert state_coverage(states, states.min(0), states.max(0)) == pytest.approx(100 * 20 / 400)
    assert state_coverage(states[:5, :1], np.zeros(1), np.full(1, 19.5)) == pytest.approx(25)


def test_state_coverage_is_the_mean_share_of_two_dimensional_histograms():
    states = np.random.default_rng(0).normal([5, -3, 0], [1, 2, 3], (300, 3)) ** [1, 1, 3]
    shares = [
        (np.histogram2d(states[:, a], states[:, b], 20)[0] > 0).mean()
        for a, b in ((0, 1), (0, 2), (1, 2))
    ]
    found = state_coverage(states, states.min(0), states.max(0))
    assert found == pytest.approx(100 * np.mean(shares))


@pytest.mark.parametrize(("r_hat", "ess", "warns"), [(1.05, 100, 0), (1.06, 100, 1), (1, 99, 1)])
def test_either_diagnostic_alone_says_that_chains_have_not_mixed(r_hat, ess, warns):
    assert bool(convergence_warning({"r_hat": r_hat, "ess": ess})) == warns
