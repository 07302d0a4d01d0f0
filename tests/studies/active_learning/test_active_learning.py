"""The problems, the loop and the statistics of active learning."""

from types import SimpleNamespace

import gymnasium
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, study
from mlxtend.data import boston_housing_data
from scipy import stats

import lapex
from lapex.app.catalogue import make_plan
from lapex.records import Record
from lapex.report import figure_files, table_files
from lapex.report.plotted import plotted
from lapex.studies.active_learning import scores
from lapex.studies.active_learning.figures import figure_s_17
from lapex.studies.active_learning.learning import learn
from lapex.studies.active_learning.problems import split
from lapex.studies.active_learning.settings import STRATEGIES
from lapex.studies.active_learning.specs import LearningSpec
from lapex.studies.active_learning.strategies import BY_NAME, top_variances
from lapex.studies.active_learning.tables import table_s_4
from lapex.support.errors import LapexError
from lapex.support.randomness import stream_seed

SCHEDULE = {"starting_rows": 8, "batch_rows": 4, "rounds": 2}
ESTIMATOR = {"hidden": [8], "max_steps": 10, "members": 3, "validation_folds": None}
SETTINGS = LearningSpec(
    problem="active_learning",
    method="ensemble",
    strategy="select",
    problems=[],
    simulated_rows=0,
    schedule=SCHEDULE,
    estimator=ESTIMATOR,
)
PROBLEMS, SEEDS = ["friedman_1", "boston"], list(range(5))


@pytest.mark.parametrize("problem", scores.PROBLEMS)
def test_a_split_follows_its_seed_and_tests_on_no_row_of_the_pool(problem):
    data, again, other = (split(problem, seed, 30) for seed in (0, 0, 1))
    assert all(np.array_equal(data[name], again[name]) for name in data)
    assert not any(np.array_equal(data[name], other[name]) for name in data)
    assert {*map(tuple, data["x_pool"])}.isdisjoint(map(tuple, data["x_test"]))
    settings = study().active_learning.model_copy(update={"simulated_rows": 30})
    assert len(data["y_pool"]) == settings.pool_rows(problem)


def test_a_tables_rows_keep_their_labels():
    data = split("boston", 0, 30)
    parts = [np.c_[data[f"x_{part}"], data[f"y_{part}"]] for part in ("pool", "test")]
    whole = np.column_stack(boston_housing_data())
    assert sorted(np.vstack(parts).tolist()) == sorted(whole.tolist())


def test_friedmans_first_function_has_unit_noise():
    data = split("friedman_1", 0, 4000)
    a, b, c, d, e = data["x_pool"].T[:5]
    noise = data["y_pool"] - (10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e)
    assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=0.05)


@pytest.mark.parametrize(
    ("problem", "name"), [("hopper", "Hopper-v5"), ("half_cheetah", "HalfCheetah-v5")]
)
def test_a_robots_label_is_the_change_in_its_forward_velocity(problem, name):
    data, robot = split(problem, 0, 10), gymnasium.make(name).unwrapped
    for row, label in zip(data["x_pool"], data["y_pool"], strict=True):
        position, velocity, action = np.split(np.r_[0, row], [robot.model.nq, 2 * robot.model.nq])
        robot.reset(seed=0)
        robot.set_state(position, velocity)
        robot.step(action)
        assert robot.data.qvel[0] - velocity[0] == pytest.approx(label, abs=1e-4)


def test_top_variances_are_the_largest_epistemic_ones():
    model = SimpleNamespace(predict=lambda pool: SimpleNamespace(epistemic=pool[:, 0]))
    assert top_variances(model, np.array([[1.0], [7], [3], [9]]), 2).tolist() == [3, 1]


def test_a_batch_is_taken_from_the_rows_that_are_left():
    data = split("friedman_1", 0, 40)
    found = learn(data, lambda model, pool, k: pool[:, 0].argsort()[:k], SETTINGS, 0)
    assert found["labelled"].tolist() == [*range(8), *8 + data["x_pool"][8:, 0].argsort()[:8]]


def test_strategies_share_their_start_and_end_with_a_fit_on_the_rows_that_they_chose():
    data = split("friedman_1", 0, 40)
    curves = [learn(data, BY_NAME[name], SETTINGS, 3) for name in STRATEGIES]
    assert len({curve["rmse"][0] for curve in curves}) == 1
    assert len({frozenset(curve["labelled"]) for curve in curves}) == 3
    for curve in curves:
        rows = curve["labelled"]
        assert len(set(rows)) == 16
        x, y = data["x_pool"][rows], data["y_pool"][rows]
        model = lapex.fit("ensemble", x, y, seed=stream_seed(3, 2), **ESTIMATOR)
        errors = model.predict(data["x_test"]).mean - data["y_test"]
        spread = data["y_test"] - data["y_test"].mean()
        assert curve["rmse"][-1] == pytest.approx(np.linalg.norm(errors) / np.linalg.norm(spread))


def made_up_run(strategy, log_rmse, diverged=()):
    """`log_rmse` is (seeds, problems, fits)."""
    header = {"scale": "smoke", "problem": "active_learning", "method": "ensemble"}
    header |= {"utility": strategy, "settings": {"problems": PROBLEMS, "schedule": SCHEDULE}}
    header |= {"seeds": SEEDS, "diverged": [{"seed": seed, "step": None} for seed in diverged]}
    kept = [seed for seed in SEEDS if seed not in diverged]
    return Record("curves", header, {f"{seed}.rmse": np.exp(log_rmse[seed]) for seed in kept})


@pytest.fixture
def log_rmse():
    return dict(zip(STRATEGIES, np.random.default_rng(0).normal(size=(3, 5, 2, 3)), strict=True))


def table_of(runs):
    return table_files.build(table_s_4, "table_s_4", table_s_4.gather(runs), list_all=False)


@pytest.mark.parametrize("baseline", ["random_picks", "top_variances"])
def test_the_tables_differences_are_paired(log_rmse, baseline):
    table = table_of([made_up_run(*item) for item in log_rmse.items()])
    cells = table[(table.utility == "select") & (table.metric == f"minus_{baseline}")]
    cells = cells.set_index("problem")[["value", "low", "high"]]
    ours, theirs = (log_rmse[name][..., 1:].mean(2) for name in ("select", baseline))
    low, high = stats.ttest_rel(ours, theirs).confidence_interval()
    means = (low + high) / 2
    widths = (high - low) / 2 * np.sqrt([1, 1 + 5 / 3])  # Nadeau and Bengio's factor for Boston
    means, widths = [*means, means.mean()], [*widths, np.hypot(*widths) / 2]
    for problem, mean, width in zip([*PROBLEMS, "all_problems"], means, widths, strict=True):
        assert cells.loc[problem].tolist() == pytest.approx([mean, mean - width, mean + width])


def test_a_diverged_seed_is_named_and_leaves_the_pairs(log_rmse):
    runs = [made_up_run("select", log_rmse["select"], diverged=[4])]
    runs.append(made_up_run("random_picks", log_rmse["random_picks"]))
    table = table_of(runs).set_index(["problem", "metric"]).sort_index()
    cell = table.loc[[("all_problems", "minus_random_picks")]]
    expected = (log_rmse["select"] - log_rmse["random_picks"])[:4, :, 1:].mean()
    assert (cell.value.item(), cell.runs.item()) == (pytest.approx(expected), 4)
    assert table.loc[[("active_learning", "diverged_seed")]].value.item() == 4


def test_the_figure_shows_the_means_over_seeds(log_rmse):
    shown = plotted(figure_s_17.draw([made_up_run(*item) for item in log_rmse.items()]))
    curve = shown[(shown.panel == "2: Boston") & (shown.series == "Deep ensemble · select")]
    assert curve.x.tolist() == [8, 12, 16]
    assert curve.y.tolist() == pytest.approx(log_rmse["select"][:, 1].mean(0))


def test_without_runs_the_table_and_the_figure_are_empty(tmp_path):
    table = [str(tmp_path / f"table_s_4.{suffix}") for suffix in ("csv", "md", "tex")]
    figure = [str(tmp_path / f"figure_s_17.{suffix}") for suffix in ("png", "pdf", "csv")]
    table_files.write(table, table_s_4, table_of([]), "smoke")
    figure_files.write(figure, figure_s_17, [], "smoke")
    assert pd.read_csv(table[0]).empty and pd.read_csv(figure[2]).empty


def test_methods_and_seeds_narrow_the_runs():
    plan = make_plan(ROOT, {"methods": "ensemble", "seeds": "3"}, has_gpu=False)
    assert {(file.explorer, file.seeds) for file in table_s_4.READS(plan.files)} == {
        (f"ensemble-{strategy}", "seed_3") for strategy in STRATEGIES
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"methods": ["dropout"]}, "dropout has none"),
        ({"schedule": {"rounds": 9}}, "labels 44 rows, and the pool of friedman_1 has only 40"),
        ({"problems": ["hoper"]}, "Did you mean 'hopper'"),
        ({"estimator": {"task": "classification"}}, "needs `task: regression`"),
    ],
)
def test_impossible_settings_are_refused_before_any_job(change, message):
    with pytest.raises(LapexError, match=message):
        study(active_learning=change)
