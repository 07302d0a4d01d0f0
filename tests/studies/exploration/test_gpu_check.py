"""`check_gpu`, with tiny networks and the stand-in for CUDA graphs."""

import pytest
import torch
from helpers import ROOT
from replay import Replaying

from lapex.errors import LapexError
from lapex.pipeline import costs
from lapex.registry import ACTION_NOISE
from lapex.studies.exploration.gpu_check import cases, check, rates
from lapex.workflow.catalogue import make_plan

TINY = {"scale": "smoke", "all_environments": {"exploration": {"model": {"samples": 4}}}}


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_explorer_and_dynamics_model_of_the_thesis_scale_is_a_case():
    study = make_plan(ROOT, {}, has_gpu=True).config
    names, cheetah = {case.name for case in cases.cases(study)}, study.environments["half_cheetah"]
    jobs = [f"explore, {name}" for name in cheetah.explorers if name not in ACTION_NOISE]
    jobs += [f"{job} {name}" for job in ("try", "calibrate") for name in cheetah.trials.methods]
    assert {f"half_cheetah: {job}" for job in [*jobs, "evaluate", "task error"]} < names
    assert {name.split(":")[0] for name in names} == set(study.environments)


@pytest.mark.slow
def test_a_check_that_passes_writes_its_page_and_the_rates_of_later_calls(
    recorded_graphs, monkeypatch
):
    monkeypatch.setattr(check, "TIMED_SECONDS", 0.05)
    plan = make_plan(ROOT, TINY, has_gpu=True)
    check.check(plan, plan.config.compute, "Stand-in", lambda: Replaying(0), [1, 2])
    page = check.PAGE.read_text()
    assert "# GPU check: Stand-in" in page and "failed" not in page and recorded_graphs.replays
    assert "`--resources gpu=1`" in page and "`--resources gpu=2`" in page
    assert "`check_gpu` measured on Stand-in" in make_plan(ROOT, {}, has_gpu=True).announcement()
    assert "guessed" in costs.Rates.for_gpu("Another card").source


def test_a_graph_that_computes_nothing_fails_the_check(recorded_graphs, monkeypatch):
    monkeypatch.setattr(recorded_graphs, "replay", lambda self: None)
    plan = make_plan(ROOT, TINY, has_gpu=True)
    first = next(cases.cases(plan.config))
    monkeypatch.setattr(cases, "cases", lambda study: [first])
    costs.GPU_CHECK.parent.mkdir(parents=True)
    costs.GPU_CHECK.write_text("the rates of an earlier check")
    with pytest.raises(LapexError, match="1 of 1 jobs failed"):
        check.check(plan, plan.config.compute, "Stand-in", lambda: Replaying(0), [1])
    assert "failed (the results differ)" in check.PAGE.read_text()
    assert not costs.GPU_CHECK.exists()


def test_predictions_that_tf32_spoils_fail_the_check(recorded_graphs, monkeypatch):
    exact = cases._predictions

    def rounded(*arguments):
        is_on = torch.get_float32_matmul_precision() == "high"
        return {name: values * (1 + is_on) for name, values in exact(*arguments).items()}

    monkeypatch.setattr(cases, "_predictions", rounded)
    first = next(cases.cases(make_plan(ROOT, TINY, has_gpu=True).config))
    assert cases.check(first, lambda: Replaying(0), tf32=False).passed
    assert not cases.check(first, lambda: Replaying(0), tf32=True).passed
    assert torch.get_float32_matmul_precision() == "highest"


def test_jobs_that_cannot_share_the_card_leave_the_cost_of_one(recorded_graphs, monkeypatch):
    def refuse(*arguments):
        raise RuntimeError("CUDA-capable device(s) is/are busy")

    plan = make_plan(ROOT, TINY, has_gpu=True)
    first = next(cases.cases(plan.config))
    monkeypatch.setattr(cases, "cases", lambda study: [first])
    monkeypatch.setattr(check, "TIMED_SECONDS", 0.01)
    monkeypatch.setattr(rates.multiprocessing, "get_context", refuse)
    check.check(plan, plan.config.compute, "Stand-in", lambda: Replaying(0), [1, 2])
    page = check.PAGE.read_text()
    assert "Use `--resources gpu=1`" in page and "2 jobs at once failed: CUDA-capable" in page
