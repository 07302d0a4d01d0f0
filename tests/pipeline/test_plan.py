from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import ROOT

from lapex import records
from lapex.app import console
from lapex.app.catalogue import make_plan
from lapex.pipeline import reference
from lapex.pipeline.call import DECIDED
from lapex.pipeline.runs import RunFile, name_seeds, read_seeds
from lapex.pipeline.selection import Selection
from lapex.report import page_inputs
from lapex.support.errors import LapexError


def explorations(**config):
    files = make_plan(ROOT, config, has_gpu=False).files
    return {(f.problem, f.explorer, f.seeds) for f in files if f.kind == "exploration"}


def test_the_scale_follows_the_hardware_and_jobs_keep_it(monkeypatch):
    monkeypatch.setenv(DECIDED, "left over")
    assert make_plan(ROOT, {}, has_gpu=False).scale == "laptop"
    main = make_plan(ROOT, {}, has_gpu=True)
    main.hand_to_jobs()
    job = make_plan(ROOT, {}, has_gpu=False, is_main=False)
    assert (main.scale, job.scale, job.uses_gpu) == ("thesis", "thesis", True)
    assert "Scale: thesis, because" in console.scale_notice(main)


def test_narrowing():
    narrowed = explorations(envs="ant_maze", methods="dropout,random", utilities="renyi", seeds=4)
    assert narrowed == {("ant_maze", "dropout-renyi", "seed_4"), ("ant_maze", "random", "seed_4")}
    assert len(explorations(envs=["mountain_car"], utilities="variance", seeds="0,1")) == 5 * 2
    assert not explorations(methods="map")


@pytest.mark.parametrize("seeds", [[3], [0, 1, 2], [1, 4, 10]])
def test_seeds_survive_their_file_name(seeds):
    assert read_seeds(name_seeds(seeds)) == seeds


def test_only_whole_runs_at_the_scales_settings_join_the_reference(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = make_plan(ROOT, {"envs": "mountain_car", "methods": "random"}, has_gpu=False)
    files = [file for file in plan.files if file.problem == "mountain_car"]
    runs = [[file for file in files if file.seeds == f"seed_{seed}"] for seed in range(3)]
    for file in [*runs[0], *runs[1][:-1], *runs[2]]:
        settings = plan.job(file).settings() | ({"other": 1} if file == runs[2][0] else {})
        header = {"settings": settings, "seeds": [0], "origin": "x", "modified": False}
        records.write(file.path("laptop"), records.Record(file.kind, header))
    assert "Copied 1 of" in reference.update(plan)
    copied = {str(path) for path in Path("results/reference").rglob("*.npz")}
    assert copied == {file.path("reference") for file in runs[0]}
    lacking = {path for path in reference.missing(plan) if "mountain_car" in path}
    assert lacking == {
        replace(file, seeds=f"seed_{seed}").path("laptop")
        for file in runs[0]
        for seed in range(1, 10)
    }


def test_the_report_names_the_references_rows_that_ran_with_other_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = make_plan(ROOT, {"envs": "ant_maze", "methods": "random,correlated"}, has_gpu=False)
    for file in [file for file in plan.files if file.problem == "ant_maze"]:
        settings = plan.job(file).settings() | ({"other": 1} if file.method == "random" else {})
        records.write(
            file.path("reference"), records.Record(file.kind, {"settings": settings, "seeds": [0]})
        )
    assert page_inputs.outdated_rows(make_plan(ROOT, {}, False), "reference") == {
        "ant_maze": ["random"]
    }


def test_the_reference_has_more_seeds_than_a_call_and_begins_with_the_calls():
    plan = make_plan(ROOT, {}, has_gpu=False)
    files = plan.grid(Selection(), for_reference=True)
    assert {file for file in plan.files if file.problem != "survey"} < set(files)
    in_survey = {file.explorer: file.seeds for file in files if file.problem == "survey"}
    assert in_survey.pop("hmc") == "seeds_0-2" and {*in_survey.values()} == {"seeds_0-9"}
    seeds = Counter((f.explorer, f.stage) for f in files if f.problem == "half_cheetah")
    for stage in ("task_error", "evaluation_20000", "calibration"):
        assert seeds["dropout-entropy", stage] == 10
        assert seeds["laplace_subnet-entropy", stage] == 5
    assert seeds["dropout-entropy", "evaluation_4000"] == 0
    assert seeds["ensemble-renyi", "evaluation_4000"] == 5


def test_the_reference_lacks_only_runs_of_chapter_4(monkeypatch):
    monkeypatch.chdir(ROOT)
    lacking = {path.split("/")[3] for path in reference.missing(make_plan(ROOT, {}, False))}
    assert lacking <= {"mountain_car", "ant_maze", "half_cheetah"}


@pytest.mark.parametrize("config", [{"scale": "smoke"}, {"regression": {"seeds": [0]}}])
def test_smoke_and_overridden_runs_are_refused_by_the_reference(config):
    with pytest.raises(LapexError, match="reference"):
        reference.update(make_plan(ROOT, config, has_gpu=False))


def test_a_method_of_the_survey_alone_is_refused_for_the_thesiss_tables():
    plan = make_plan(ROOT, {"scale": "laptop", "methods": "swag"}, False)
    assert {file.kind for file in plan.files} == {"survey", "curvature", "benchmark"}
    with pytest.raises(LapexError, match="methods=swag leaves nothing to run for table_3_1"):
        plan.check_thesis_target("table_3_1")


def test_models_are_tried_only_on_a_buffer_that_is_explored():
    def trials(**config):
        return sum(file.kind == "trial" for file in make_plan(ROOT, config, False).files)

    assert trials() == 5 * 3
    assert trials(environments={"half_cheetah": {"explorers": ["random"]}}) == 0


def test_a_job_costs_what_it_took_in_the_reference_unless_its_settings_differ():
    file = RunFile("laptop", "boston", "ensemble", "seeds_0-9", "predictions")
    header = records.read_header(ROOT / file.path("reference"))

    def seconds(seeds, **config):
        job = make_plan(ROOT, config, has_gpu=False).job(replace(file, seeds=seeds))
        return job.working_seconds()

    took = header.get("processor_seconds", header["seconds"])
    assert seconds("seeds_0-9") == pytest.approx(took, abs=0.5)
    assert seconds("seeds_0-4") == pytest.approx(took / 2, abs=0.5)
    assert seconds("seeds_0-9", regression={"estimator": {"epochs": 50_000}}) > 20 * took
