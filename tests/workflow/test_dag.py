"""What the DAG schedules."""

import re
from itertools import combinations

import pandas as pd
import pytest
from checkouts import SMOKE
from helpers import ROOT

from lapex.app import help_texts
from lapex.pipeline.costs import RECORDED

COMPUTING = {"train_estimator", "explore_environment", "evaluate_checkpoint", "measure_speed"}

LIST_THE_RULES = """
for found in workflow.rules:
    if not found.wildcard_names:
        print("target:", found.name)
    if hasattr(question := found.params.get("settings"), "job"):
        print("script:", found.script, question.job.args[0].script)
"""
STAND_IN = """
import time
from pathlib import Path
started = time.time()
time.sleep(1.5)
for path in snakemake.output:
    Path(path).write_text(f"{snakemake.resources.gpu} {started} {time.time()}")
"""


def test_thesis_scale_lists_the_thesis_75_exploration_runs(fresh):
    values = pd.read_csv(ROOT / "src/lapex/report/thesis_values.csv", dtype=str)
    rows = values[values.table.isin(["4.2", "4.3", "4.4"])]
    expected = {
        f"results/thesis/runs/{row.problem}/{row.method}-{row.utility}/seed_{seed}/exploration.npz"
        for row in rows.itertuples()
        for seed in range(3)
    }
    assert len(expected) == 75
    planned = set(fresh.planned("--config", "scale=thesis")["explore_environment"])
    assert expected <= planned
    assert sum("/laplace_subnet-entropy/" in path for path in planned) == 9


def test_a_table_runs_only_what_it_needs(fresh):
    assert set(fresh.planned("table_3_1")) & COMPUTING == {"train_estimator"}
    jobs = fresh.planned("table_4_3")
    assert set(jobs) & COMPUTING == {"explore_environment"}
    assert all("/laptop/runs/ant_maze/" in path for path in jobs["explore_environment"])


def test_reference_schedules_no_training(fresh):
    jobs = fresh.with_reference().planned("reference")
    assert "write_report" in jobs and not set(jobs) & COMPUTING
    assert not any("/runs/" in path for paths in jobs.values() for path in paths)


def test_a_misspelt_key_stops_the_run_without_a_traceback(fresh):
    output = fresh.snakemake("--config", "regression={seed: [1]}", fails=True)
    assert "'regression.seed'. Did you mean 'seeds'?" in output
    assert "Traceback" not in output and not (fresh.path / "results/laptop").exists()


def test_with_one_gpu_slot_gpu_jobs_take_turns_and_cpu_jobs_do_not(fresh):
    fresh.pretend_to_have_a_gpu()
    (fresh.path / "workflow/scripts/exploration/explore_environment.py").write_text(STAND_IN)
    targets = [
        f"results/thesis/runs/ant_maze/{explorer}/seed_{seed}/exploration.npz"
        for explorer in ("ensemble-renyi", "random")
        for seed in range(3)
    ]
    assert "Scale: laptop" in fresh.snakemake("table_4_1", "--dry-run", "--resources", "gpu=0")
    assert "Scale: thesis" in fresh.snakemake(*targets, "--resources", "gpu=1", cores=8)
    jobs = [[float(word) for word in (fresh.path / path).read_text().split()] for path in targets]

    def overlap(group):
        return any(a[1] < b[2] and b[1] < a[2] for a, b in combinations(group, 2))

    assert [job[0] for job in jobs] == [1, 1, 1, 0, 0, 0]
    assert not overlap(jobs[:3]) and overlap(jobs[3:])


def test_a_failed_job_names_its_cause_and_the_others_go_on(fresh):
    with (fresh.path / "src/lapex/datasets/boston.py").open("a") as file:
        file.write("\nraise OSError('the data are missing')\n")
    output = fresh.snakemake("table_3_1", *SMOKE, "methods=map", fails=True)
    assert "[boston/data_seeds_0-1] Failed: the data are missing" in output
    assert (fresh.path / "results/smoke/runs/simulated/map/seeds_0-1/metrics.npz").exists()


def test_a_diverged_seed_is_shown_in_its_table(fresh):
    blow_up = "all_environments={exploration: {model: {learning_rate: 1e30, gradient_clip: null}}}"
    fresh.snakemake("table_4_2", *SMOKE, "methods=laplace_subnet", blow_up)
    table = pd.read_csv(fresh.path / "results/smoke/tables/table_4_2.csv").set_index("metric")
    assert table.loc["diverged_seed", ["value", "step"]].tolist() == [0, 40]
    text = (fresh.path / "results/smoke/tables/table_4_2.md").read_text()
    assert "seed 0 diverged at step 40" in text


@pytest.mark.slow
def test_the_studies_of_chapter_4s_settings_are_targets_of_their_own(fresh):
    targets = "table_s_8", "figure_s_23", "table_s_9", "table_s_10"
    replays = "all_environments={evaluation: {policies: 2, episodes: 2}}"
    fresh.snakemake(*targets, *SMOKE, "utilities=renyi", "methods=ensemble,random", replays)

    def cells(stem):
        table = pd.read_csv(fresh.path / f"results/smoke/tables/{stem}.csv")
        return table.set_index(["problem", "metric"]).value

    ablation = cells("table_s_8")
    gain = ablation["ablation_more_members", "coverage"] - ablation["ablation_start", "coverage"]
    assert ablation["ablation_more_members", "gain"] == pytest.approx(gain, abs=1e-5)
    assert -1.2 < cells("table_s_9")["thesis_settings", "highest_position"] < 0.45
    assert cells("table_s_10")["half_cheetah", "deviation_score_flipping"] > 0


@pytest.mark.slow
def test_the_benchmark_target_writes_its_table(fresh):
    fresh.snakemake("benchmark", *SMOKE)
    table = pd.read_csv(fresh.path / "results/smoke/benchmark/benchmark.csv")
    assert (
        set(table.benchmark) == {"laplace", "loops", "modules", "wrapping", "reading"}
        and table.value.notna().all()
    )
    assert table.value[table.unit == "relative"].item() < 1e-4
    with fresh.edited("rl/sac.py"):
        assert "measure_speed" not in fresh.planned("claims", *SMOKE)


@pytest.mark.parametrize("option", ["--unlock", "--dag", "--summary"])
def test_options_that_run_no_job_need_no_cores(fresh, option):
    expected = {"--unlock": "Unlocked", "--dag": "digraph", "--summary": "table_3_1.csv"}[option]
    assert expected in fresh.snakemake("table_3_1", option, *SMOKE, cores=None)


KILLED = """
import os, time
from lapex.pipeline.job import job_log
with job_log(snakemake):
    held = b"x" * 500_000_000
    time.sleep(1)
    os.kill(os.getpid(), 9)
"""


def test_a_job_that_the_system_killed_is_named_with_its_memory(fresh):
    (fresh.path / "workflow/scripts/report/update_reference.py").write_text(KILLED)
    output = fresh.lapex("update_reference", fails=True)
    assert re.search(r"A job of update_reference was killed when it held 0\.[56] GB", output)
    assert "Traceback" not in output and "CalledProcessError" not in output


def test_a_call_announces_the_cost_of_its_own_jobs(fresh):
    def minutes(*keys):
        output = fresh.snakemake("table_4_3", "--dry-run", "--config", "methods=ensemble", *keys)
        return int(re.search(r"Cost of this call: about (\d+) minutes of one core", output)[1])

    recorded = pd.read_csv(ROOT / RECORDED).query("problem == 'ant_maze'")
    one_seed = recorded.seconds[recorded.explorer.str.startswith("ensemble-")].sum() / 60
    assert minutes() == pytest.approx(3 * one_seed, abs=1)
    assert minutes("seeds=0") == pytest.approx(one_seed, abs=1)


def test_the_help_lists_every_target_and_each_stage_digests_the_script_of_its_rule(fresh):
    """A copy of the Snakefile prints what Snakemake has made of the rules."""
    with (fresh.path / "Snakefile").open("a") as snakefile:
        snakefile.write(LIST_THE_RULES)
    (fresh.path / "t.csv").write_text("x,y\n" + "".join(f"{n % 7},{n * n}\n" for n in range(40)))
    for keys in ([], ["data=t.csv", "target=y"], ["env=Pendulum-v1"]):
        output = fresh.snakemake("--list-rules", *SMOKE, *keys)
        scripts = re.findall(r"script: \.\./scripts/(\S+) (\S+)", output)
        assert len(scripts) > 15
        assert all(run in (digested, "survey/join_parts.py") for run, digested in scripts)
        if not keys:
            parts_of_reference = {"record_seconds", "write_results"}
            targets = set(re.findall(r"target: (\w+)", output)) - parts_of_reference
            assert targets == set(help_texts.target_names())
