"""Results that were copied without .snakemake/, which holds Snakemake's own record of them."""

import shutil

import numpy as np
import pandas as pd
import pytest
from checkouts import SMOKE

import lapex

TRAINING = {"train_estimator", "explore_environment", "evaluate_checkpoint", "measure_task_error"}
TRAINING |= {"plan_task_transitions", "calibrate_model", "try_model", "enter_survey"}


@pytest.fixture
def copied(smoke, fresh):
    shutil.copytree(smoke.path / "results/smoke", fresh.path / "results/smoke")
    return fresh


def test_current_runs_are_kept(copied):
    jobs = copied.planned(*SMOKE)
    assert "make_table_3_1" in jobs and not TRAINING & set(jobs)


def test_a_thesis_table_follows_a_changed_setting(copied):
    def nll():
        table = pd.read_csv(copied.path / "results/smoke/tables/table_3_1.csv")
        return table.set_index(["problem", "method", "metric"]).value["boston", "map", "nll"]

    before, narrowed = nll(), ("methods=map", "problems=boston")
    said = copied.snakemake("table_3_1", *SMOKE, *narrowed, "regression={estimator: {epochs: 200}}")
    assert nll() < before
    assert said.count("train_estimator will be made again, because their settings changed") == 1


def test_changed_code_reruns_the_runs_that_use_it_and_their_scores(copied):
    with copied.edited("rl/utilities/entropy.py"):
        jobs = copied.planned(*SMOKE)
    assert all(
        "-entropy/" in path for path in jobs["explore_environment"] + jobs["measure_task_error"]
    )
    assert "train_estimator" not in jobs


def test_runs_can_be_kept_after_a_harmless_edit(copied):
    with copied.edited("rl/utilities/entropy.py"):
        assert not TRAINING & set(copied.planned("--rerun-triggers", "mtime", *SMOKE))


def test_a_score_is_stale_when_its_buffer_was_left_behind_and_its_explorer_changed(copied):
    shutil.rmtree(copied.path / "results/smoke/buffers")
    target = "results/smoke/runs/half_cheetah/laplace_subnet_mc-entropy/seed_0/task_error.npz"
    with copied.edited("rl/utilities/entropy.py"):
        assert copied.planned(target, *SMOKE)["measure_task_error"] == [target]


def test_a_damaged_run_is_made_again_even_if_only_times_are_compared(copied):
    path = "results/smoke/runs/ant_maze/random/seed_0/exploration.npz"
    (copied.path / path).write_bytes((copied.path / path).read_bytes()[:-40])
    jobs = copied.planned("table_4_3", "--rerun-triggers", "mtime", *SMOKE)
    assert jobs["explore_environment"] == [path]


@pytest.mark.slow
def test_a_model_follows_changed_data_and_is_made_again_if_it_is_damaged(fresh):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "y"])
    model = "results/t/models/dropout.npz"

    def mean_prediction(table):
        table.to_csv(fresh.path / "t.csv", index=False)
        fresh.snakemake(model, *SMOKE, "data=t.csv", "target=y", "methods=dropout")
        return lapex.load(fresh.path / model).predict(table[["a"]]).mean.mean()

    assert abs(mean_prediction(table)) < 10
    shutil.rmtree(fresh.path / ".snakemake")
    table["y"] += 1000
    assert (shifted := mean_prediction(table)) > 990
    (fresh.path / model).write_bytes(b"torn")
    assert mean_prediction(table) == shifted
