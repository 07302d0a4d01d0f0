"""Results that were copied without .snakemake/, which holds Snakemake's own record of them."""

import shutil

import numpy as np
import pandas as pd
import pytest
from checkouts import SMOKE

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
    with copied.edited("exploration/utilities/entropy.py"):
        jobs = copied.planned(*SMOKE)
    assert all(
        "-entropy/" in path for path in jobs["explore_environment"] + jobs["measure_task_error"]
    )
    assert "train_estimator" not in jobs


def test_runs_can_be_kept_after_a_harmless_edit(copied):
    with copied.edited("exploration/utilities/entropy.py"):
        assert not TRAINING & set(copied.planned("--rerun-triggers", "mtime", *SMOKE))


def test_a_score_is_stale_when_its_buffer_was_left_behind_and_its_explorer_changed(copied):
    shutil.rmtree(copied.path / "results/smoke/buffers")
    target = "results/smoke/runs/half_cheetah/laplace_subnet_mc-entropy/seed_0/task_error.npz"
    with copied.edited("exploration/utilities/entropy.py"):
        assert copied.planned(target, *SMOKE)["measure_task_error"] == [target]


@pytest.mark.slow
def test_compare_follows_changed_data(fresh):
    def mean_prediction(table):
        table.to_csv(fresh.path / "t.csv", index=False)
        fresh.snakemake("compare", *SMOKE, "data=t.csv", "target=y", "methods=map", "predict=t.csv")
        return pd.read_csv(next(fresh.path.glob("results/t/predictions/new/t.csv")))["mean"].mean()

    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "y"])
    assert abs(mean_prediction(table)) < 10
    shutil.rmtree(fresh.path / ".snakemake")
    assert mean_prediction(table.assign(y=table.y + 1000)) > 990
