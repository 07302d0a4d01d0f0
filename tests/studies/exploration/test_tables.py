import numpy as np
import pytest
from helpers import study
from scipy import stats
from scipy.spatial.transform import Rotation

from lapex.metrics.intervals import coverage
from lapex.records import Record
from lapex.report import style, table_files
from lapex.report.plotted import plotted
from lapex.studies.exploration import scores, specs
from lapex.studies.exploration.tables import table_4_4
from lapex.support.errors import LapexError
from lapex.support.registry import BASELINES, METHODS


def evaluation(seed, step, explorer=("ensemble", "renyi"), settings=1, diverged=(), **values):
    header = {"scale": "laptop", "problem": "half_cheetah", "seeds": [seed], "step": step}
    header |= {"method": explorer[0], "utility": explorer[1], "settings": settings}
    return Record("evaluation", header | {"scores": values, "diverged": diverged})


def table(runs, list_all=False):
    return table_files.build(table_4_4, "table_4_4", scores.gather(list(runs)), list_all)


def test_best_is_the_top_of_the_mean_curve_and_final_is_its_end():
    curves = {0: [(100, 0), (40, 50), (0, 60)], 1: [(0, 0), (40, 50), (20, 80)]}
    results = table(
        evaluation(seed, step, running=running, flipping=flipping)
        for seed, curve in curves.items()
        for step, (running, flipping) in zip((10, 20, 30), curve, strict=True)
    )
    ends = results[results.step.isna()].set_index("metric")
    assert ends.value.to_dict() == {
        **{"running_best": 50, "flipping_best": 70, "average_best": 45},
        **{"running_final": 10, "flipping_final": 70, "average_final": 40},
    }
    assert ends.thesis["running_best"] == 278.9


def test_an_unfinished_run_has_no_final_score():
    header = evaluation(0, 10).header | {"settings": {"schedule": {"steps": 30}}}
    results = table([Record("exploration", header), evaluation(0, 10, running=5)])
    assert set(results.metric) == {"running", "running_best"}


def test_the_ant_is_upside_down_when_its_top_points_below_the_horizon():
    turns = Rotation.random(200, rng=0)
    poses = np.zeros((200, 15))
    poses[:, 3:7] = turns.as_quat(scalar_first=True)
    header = evaluation(0, 10).header | {"problem": "ant_maze"}
    header |= {"settings": {"schedule": {"steps": 200}}}
    run = Record("exploration", header, {"coverage": np.zeros(200), "poses": poses})
    per_seed = scores.gather([run], {"laptop": [200]}).set_index("metric")
    expected = 100 * np.mean(turns.apply([0, 0, 1])[:, 2] < 0)
    assert per_seed.value["upside_down"] == pytest.approx(expected)


def test_the_two_runs_of_model_free_sac_make_one_row():
    runs = [
        evaluation(0, 10, ("sac", task), **{task: v})
        for task, v in (("running", 2), ("flipping", 4))
    ]
    row = table(runs).set_index("metric").loc["average_final"]
    assert (row.method, row.utility, row.value) == ("sac", "", 3)


def test_runs_with_different_settings_are_never_averaged():
    spec = specs.evaluation(study(), "half_cheetah", "ensemble-renyi")
    first, older = evaluation(0, 10, settings=spec.stored(), running=1), spec.stored()
    del older["evaluation"]["side_by_side"]  # as a release before that setting stored it
    both = table([first, evaluation(1, 10, settings=older, running=2)])
    assert set(both.value) == {1.5}
    other = spec.changed(evaluation={"episodes": 7}).stored()
    with pytest.raises(LapexError, match="different settings"):
        table([first, evaluation(1, 10, settings=other, running=2)])


def test_a_diverged_seed_and_a_missing_row_are_both_shown(tmp_path):
    runs = [evaluation(0, 10, running=5), evaluation(1, 10, diverged=[{"seed": 1, "step": 7}])]
    paths = [tmp_path / f"table_4_4.{suffix}" for suffix in ("csv", "md", "tex")]
    table_files.write(paths, table_4_4, table(runs, list_all=True), "reference")
    results = table_files.read(paths[0])
    missing = results[results.method == "dropout"]
    assert missing.value.isna().all() and (missing.runs == 0).all() and missing.thesis.notna().all()
    for path in paths[1:]:
        assert "seed 1 diverged at step 7" in path.read_text() and "not run" in path.read_text()
    assert paths[2].read_text().isascii() and r"95\%" in paths[2].read_text()


def test_interval_coverage_of_calibrated_and_overconfident_predictions():
    y, levels = np.random.default_rng(0).normal(1, 2, 50_000), np.array([0.5, 0.95])
    assert coverage(y, 1, 4, levels) == pytest.approx(levels, abs=0.01)
    assert coverage(y, 1, 1, levels)[1] == pytest.approx(2 * stats.norm.cdf(0.98) - 1, abs=0.01)


def test_a_figures_csv_holds_what_it_draws():
    figure, ((axes,),) = style.subplots(1, 1, 2)
    axes.plot([1, 2], [3, 4], gid="line")
    axes.plot([0], [0])
    axes.scatter([5], [6], gid="dot")
    rows = plotted(figure)[["series", "x", "y"]].values.tolist()
    assert rows == [["line", 1, 3], ["line", 2, 4], ["dot", 5, 6]]


def test_each_method_has_a_colour_of_its_own():
    assert (
        len({style.colour(name) for name in [*METHODS, *BASELINES, "a_plug_in"]})
        == len(METHODS | BASELINES) + 1
    )


def explored(explorer=("random", ""), diverged=(), **arrays):
    header = evaluation(0, None, explorer, {"schedule": {"steps": 500}}, diverged).header
    return Record("exploration", header, arrays)


def values_of(runs, metric, **options):
    found = scores.gather(runs, **options)
    return found[found.metric == metric].set_index("step").value.to_dict()


@pytest.mark.parametrize(("flags", "expected"), [([119, 300], [120, 100, 2]), ([], [500, 0, 0])])
def test_steps_to_flag_counts_a_run_that_never_arrives_as_its_whole_length(flags, expected):
    ends = np.zeros(500, np.int8)
    ends[49], ends[flags] = 1, 2  # 1 is an episode that only ran out of steps
    run = explored(ends=ends, coverage=np.arange(1, 501) / 10)
    found = scores.gather([run]).set_index("metric").value
    assert found[["steps_to_flag", "arrived", "flags", "coverage"]].tolist() == [*expected, 50]


def test_a_diverged_run_has_coverage_only_at_the_checkpoints_that_it_reached():
    diverged = [{"seed": 0, "step": 300}]
    run = explored(diverged=diverged, ends=np.zeros(300), coverage=np.arange(1, 301) / 10)
    steps = {"laptop": [100, 300, 500]}
    assert values_of([run], "coverage", coverage_steps=steps) == {100: 10, 300: 30}
    assert set(scores.gather([run]).metric) == {"intended_steps", "diverged"}


def test_sacs_returns_are_means_over_its_two_runs_and_its_task_error_is_of_flipping():
    runs = []
    for task, returns, error in (("running", [2, 10], 0.25), ("flipping", [4, 30], 0.75)):
        run = explored(("sac", task), snapshot_steps=[250, 500], own_return=returns)
        scored = {
            "scores": {"500": {"task_error": error, f"task_error_{task}": error}},
            "test_set": "same",
        }
        runs += [run, Record("task_error", run.header | scored)]
    assert values_of(runs, "average_own") == {250: 3, 500: 20}
    assert values_of(runs, "task_error") == {500: 0.75}
    runs[-1].header["test_set"] = "another"
    with pytest.raises(LapexError, match="different task transitions"):
        scores.gather(runs)
