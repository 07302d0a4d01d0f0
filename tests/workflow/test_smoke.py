"""The smoke DAG, run for real with no display, and what reruns after it."""

import numpy as np
import pandas as pd
import pytest
from checkouts import SMOKE
from scipy import stats

from lapex import records
from lapex.app.catalogue import CATALOGUE
from lapex.studies.survey.entry import LeaderboardEntry
from lapex.studies.survey.specs import EntrySpec
from lapex.support.loops import Loops

TABLES = ["3_1", "4_1", "4_2", "4_3", "4_4", "b_1"]
FIGURES = [
    "3_1",
    "3_2",
    "3_4",
    "3_5",
    "3_6",
    "4_4",
    "4_5",
    "4_6",
    "4_7",
    "4_8",
    "b_1",
    "b_2",
    "b_3",
]


@pytest.mark.parametrize("number", TABLES)
def test_every_table_is_written_beside_the_thesis(smoke, number):
    stem = smoke.path / f"results/smoke/tables/table_{number}"
    table = pd.read_csv(f"{stem}.csv")
    assert ",".join(table) == "scale,problem,method,utility,metric,step,value,low,high,runs,thesis"
    assert set(table.scale) == {"smoke"}
    assert np.isfinite(table.value).all() and table.thesis.notna().any()
    for suffix in (".md", ".tex"):
        assert "mean nothing" in stem.with_suffix(suffix).read_text()


def test_every_figure_is_written_and_in_the_report(smoke):
    page = (smoke.path / "report/smoke/index.html").read_text()
    for number in FIGURES:
        stem = smoke.path / f"figures/smoke/figure_{number}"
        assert stem.with_suffix(".png").stat().st_size > 15_000
        assert stem.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert f'id="figure_{number}"' in page
    assert all(f'id="table_{number}"' in page for number in TABLES)
    assert "mean nothing" in page
    assert "Scale: smoke" in smoke.output


def test_every_stage_of_the_default_call_ran(smoke):
    written = {
        path.stem.rstrip("_0123456789") for path in smoke.path.glob("results/smoke/**/*.npz")
    }
    studies = [study for study in CATALOGUE.studies if not study.user_target]
    assert {stage.kind for study in studies for stage in study.stages if stage.is_in_all} <= written
    assert not written & {"variant", "retest", "benchmark"}


def test_a_run_that_is_split_into_jobs_equals_that_of_one_job(smoke):
    folder = smoke.path / "results/smoke"
    joined = records.read(folder / "runs/survey/hmc/seed_0/survey.npz")
    splits = records.read(folder / "data/survey_seed_0.npz")
    whole = LeaderboardEntry(EntrySpec.from_stored(joined.header["settings"]), [0], splits)
    whole.run(Loops())
    results, _, arrays = whole.results()
    assert [result["problem"] for result in results] == [
        result["problem"] for result in joined.header["results"]
    ]
    assert arrays.keys() == joined.arrays.keys()
    for name, values in arrays.items():
        np.testing.assert_allclose(joined[name], values, rtol=1e-3, atol=1e-4)


def test_the_built_in_data_get_no_advice_on_their_columns(smoke):
    assert "as_is=" not in smoke.output


def test_saved_means_and_variances_reproduce_the_tables_nll(smoke):
    folder = smoke.path / "results/smoke"
    run = records.read(folder / "runs/boston/laplace_full/seeds_0-1/predictions.npz")
    nll = [
        -stats.norm(p["mean"], np.sqrt(p["aleatoric"] + p["epistemic"])).logpdf(p["y_test"]).mean()
        for p in map(run.group, (0, 1))
    ]
    table = pd.read_csv(folder / "tables/table_3_1.csv")
    row = table.set_index(["problem", "method", "metric"]).loc["boston", "laplace_full", "nll"]
    assert (row.value, row.runs, row.thesis) == (pytest.approx(np.mean(nll)), 2, 2.78)
    assert [row.low, row.high] == pytest.approx(
        stats.t.interval(0.95, 1, np.mean(nll), stats.sem(nll))
    )


def test_a_second_call_has_nothing_to_do(smoke):
    assert "Nothing to be done" in smoke.snakemake("--resources", "gpu=1", *SMOKE)
    assert not list(smoke.path.glob("results/smoke/checkpoints/**/*.npz"))
    assert not smoke.planned(*SMOKE, "compute={checkpoint_seconds: 5}")


def test_an_edit_to_a_utility_reruns_its_explorations_alone(smoke):
    with smoke.edited("rl/utilities/entropy.py"):
        jobs = smoke.planned(*SMOKE)
    assert [path.split("/")[4].split("-")[1] for path in jobs["explore_environment"]] == [
        "entropy"
    ] * 2
    assert "train_estimator" not in jobs


def test_an_edit_to_a_plot_reruns_only_the_plot(smoke):
    with smoke.edited("studies/regression/figures/figure_3_5.py"):
        assert set(smoke.planned(*SMOKE)) == {"make_figure_3_5", "write_report"}


def test_a_new_seed_or_evaluator_reruns_no_other_exploration(smoke):
    jobs = smoke.planned(*SMOKE, "seeds=0,1")
    assert len(jobs["explore_environment"]) == 12
    assert all(
        "/seed_1/" in path for path in jobs["explore_environment"] + jobs["evaluate_checkpoint"]
    )
    jobs = smoke.planned(*SMOKE, "all_environments={evaluation: {episodes: 2}}")
    assert "evaluate_checkpoint" in jobs and "explore_environment" not in jobs


def test_the_leaderboard_holds_the_runs_scores_and_says_that_hmc_hasnt_mixed(smoke):
    folder = smoke.path / "results/smoke"
    table = pd.read_csv(folder / "tables/survey.csv").fillna({"utility": ""})
    table = table.set_index(["problem", "method", "utility", "metric"]).value.sort_index()
    for result in records.read(folder / "runs/survey/swag/seed_0/survey.npz").header["results"][:3]:
        assert table[result["problem"], "swag", "", "nll"] == pytest.approx(result["scores"]["nll"])
    assert table["simulated", "hmc", "", "hmc_distance"] == 0
    assert table["simulated", "swag", "", "hmc_distance"] > 0
    metrics = set(table["digits", "laplace_full", "bridge"].index)
    assert {"accuracy", "brier", "ece", "sce", "auroc", "epistemic_out"} < metrics
    assert "HMC on Digits hasn&#39;t mixed" in (smoke.path / "report/smoke/index.html").read_text()


def test_snakemakes_own_report_has_captions_and_categories(smoke):
    smoke.snakemake("--report", "own.html", *SMOKE, cores=None)
    page = (smoke.path / "own.html").read_text()
    (smoke.path / "own.html").unlink()
    assert "Chapter 3: regression" in page and "Each episode starts at" in page
