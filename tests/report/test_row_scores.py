"""Coverage, and the intervals that count the choice of test rows."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from scipy import stats

from lapex import records
from lapex.datasets import boston
from lapex.metrics.regression import all_scores
from lapex.report.statistics import paired_effect, runs_to_settle, with_test_rows
from lapex.studies.regression import row_scores
from lapex.studies.regression.shared_rows import TEST_SHARES


def predictions(problem, method):
    return records.read(
        ROOT / f"results/reference/runs/laptop/{problem}/{method}/seeds_0-9/predictions.npz"
    )


def columns(saved, rows):
    variance = saved["aleatoric"] + saved["epistemic"]
    return [values[rows].astype(float) for values in (saved["y_test"], saved["mean"], variance)]


def test_coverage_is_the_share_of_rows_inside_the_gaussians_interval():
    run = predictions("simulated", "dropout")
    y, mean, variance = columns(run.group(3), ~run.group(3)["in_distribution"])
    low, high = stats.norm.interval(0.95, mean, np.sqrt(variance))
    found = row_scores.coverages([run]).set_index(["seed", "metric"]).value
    assert found[3, "coverage_out"] == pytest.approx(100 * np.mean((low < y) & (y < high)))


def test_a_resample_has_the_metrics_of_its_rows():
    run = predictions("boston", "laplace_full")
    found = row_scores.resamples([run]).set_index(["seed", "metric"]).value
    rows = row_scores.resampled_rows(127)[7]
    expected = pd.DataFrame(all_scores(*columns(run.group(seed), rows)) for seed in range(10))
    for metric in ("nll", "coverage", "ause_sum"):
        assert found[7, metric] == pytest.approx(expected[metric].mean())


def test_an_interval_on_one_split_holds_its_level_where_one_over_seeds_does_not():
    random, rows, held = np.random.default_rng(0), row_scores.resampled_rows(127)[:500], []
    for _ in range(300):
        by_row, by_seed = random.normal(0, 2, 127), random.normal(0, 0.2, 10)
        over_seeds = paired_effect(pd.Series(by_seed + by_row.mean()))
        over_both = with_test_rows(over_seeds, pd.Series(by_row[rows].mean(1)))
        held.append([effect.low < 0 < effect.high for effect in (over_seeds, over_both)])
    seeds_alone, both = np.mean(held, 0)
    assert seeds_alone < 0.7 and both == pytest.approx(0.95, abs=0.03)


def test_more_seeds_dont_settle_what_the_rows_leave_open():
    assert runs_to_settle(1, 1, 1) < 20
    assert runs_to_settle(1, 1, 1, row_error=0.5) == runs_to_settle(1, 1, 1, 0.25) == np.inf


def test_the_correction_for_boston_has_its_splits_share():
    assert TEST_SHARES["boston_resampled"] == boston.TEST_SHARE
