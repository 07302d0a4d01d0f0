"""The interval of a table's cell, against closed forms and simulation."""

import numpy as np
import pandas as pd
import pytest
from made_up_scores import runs_of
from scipy import stats

from lapex.report.statistics import could_be_a_run, summarise


def test_intervals_hold_their_level_at_three_runs_where_the_bootstrap_does_not():
    random, cells = np.random.default_rng(0), 4000
    values = random.normal(7, 2, (cells, 3))
    keys = {"scale": "s", "problem": "p", "method": "m", "utility": "", "metric": "x"}
    summary = summarise(
        pd.DataFrame({"step": np.arange(cells).repeat(3), "value": values.ravel()} | keys)
    )
    assert ((summary.low < 7) & (summary.high > 7)).mean() == pytest.approx(0.95, abs=0.012)
    low, high = np.quantile(values[:, random.integers(3, size=(500, 3))].mean(2), [0.025, 0.975], 1)
    assert ((low < 7) & (high > 7)).mean() < 0.8


def test_only_a_classifiers_nll_is_cut_at_zero():
    cells = [("classes", "accuracy"), ("classes", "nll_noise"), ("numbers", "nll")]
    scores = pd.DataFrame(
        [(*cell, value) for cell in cells for value in (0.1, 0.2, 0.9)],
        columns=["problem", "metric", "value"],
    )
    summary = summarise(scores.assign(scale="s", method="m", utility="", step=None))
    assert summary.low.tolist() == pytest.approx([0, 0, 0.4 - 4.303 * (0.19 / 3) ** 0.5], abs=1e-3)


def test_random_splits_get_nadeau_and_bengios_interval():
    values = np.array([1.0, 2, 4, 8, 9])
    cell = summarise(runs_of(a=values), test_share=0.2).iloc[0]
    error = np.sqrt((1 / 5 + 20 / 80) * values.var(ddof=1))  # 20 test rows and 80 training rows
    assert (cell.low, cell.high) == pytest.approx(stats.t.interval(0.95, 4, values.mean(), error))


@pytest.mark.parametrize(
    ("metric", "least", "most"),
    [("success", 0, 100), ("rmse", 0, None), ("acceptance", None, 1), ("running", None, None)],
)
def test_an_interval_is_cut_to_its_metrics_range(metric, least, most):
    values = np.array([0.1, 0.5, 0.9]) * (most or 1)
    cell = summarise(runs_of(metric=metric, a=values)).iloc[0]
    expected = np.clip(stats.ttest_1samp(values, 0).confidence_interval(), least, most)
    assert [cell.low, cell.high] == pytest.approx(expected)


def test_mixing_is_judged_by_the_worst_seed():
    runs = [runs_of(metric="r_hat", hmc=[1, 1.4, 1.1]), runs_of(metric="ess", hmc=[300, 20, 90])]
    cells = summarise(pd.concat(runs)).set_index("metric").value
    assert (cells["r_hat_worst"], cells["ess_worst"]) == (1.4, 20)


def test_one_more_run_matches_the_others_95_times_in_100():
    studies = np.random.default_rng(0).normal(size=(2000, 6))
    matches = [could_be_a_run(new, pd.Series(runs)) for new, *runs in studies]
    assert np.mean(matches) == pytest.approx(0.95, abs=0.015)
