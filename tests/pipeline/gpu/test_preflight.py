"""The check before a long run, on the findings that real machines would give."""

import json
import os
import sys
from types import SimpleNamespace

import pytest
import torch
from helpers import CARD, GOOD_GPU, ROOT, study

from lapex.app.catalogue import make_plan
from lapex.pipeline import costs, devices
from lapex.pipeline.gpu import preflight, probe
from lapex.pipeline.runs import RunFile
from lapex.support.errors import LapexError

COMPUTE = study("thesis").compute


@pytest.fixture
def machine(monkeypatch):
    """Call it with what the probe finds. It returns the settings that remain, and what was said."""
    monkeypatch.setattr(
        os, "environ", {k: v for k, v in os.environ.items() if k != preflight.FOUND}
    )

    def check(jobs=1, **found):
        said = []
        monkeypatch.setattr(preflight, "run_probe", lambda jobs: json.dumps(GOOD_GPU | found))
        return preflight.usable_compute(COMPUTE, "thesis", said.append, jobs), said

    return check


def test_a_good_card_is_named_with_its_driver_and_free_memory(machine):
    compute, said = machine()
    assert compute == COMPUTE and len(said) == 1
    assert all(fact in said[0] for fact in ("NVIDIA A100", "39.5 of 40.0 GB free", "CUDA 13.1"))


@pytest.mark.parametrize(
    ("found", "message"),
    [
        (
            {"driver_cuda": "12.4", "start_error": "The NVIDIA driver is too old", "cards": []},
            "supports CUDA 12.4, and torch 2.14.1 needs CUDA 13. Update the driver",
        ),
        (
            {"cards": [CARD | {"name": "V100", "capability": [7, 0], "error": "no kernel image"}]},
            "V100 has compute capability 7.0, and torch 2.14.1 needs 7.5 or more. Choose a newer",
        ),
        ({"torch_cuda": None}, "built without CUDA. Install"),
        ({"start_error": "unknown error"}, r"can't start CUDA \(unknown error\)"),
        ({"cards": [CARD | {"error": "device busy"}]}, r"\(device busy\). Stop"),
        ({"cards": [CARD | {"free_gb": 1}]}, "1.0 GB free, and a job needs about 2.5 GB"),
        ({"cards": [CARD | {"free_gb": 6}], "jobs": 4}, "4 jobs at once need.*lower --resources"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause_and_remedy(machine, found, message):
    with pytest.raises(LapexError, match=f"{message}.*--resources gpu=0"):
        machine(**found)


def test_each_card_needs_room_for_its_own_share_of_the_jobs(machine):
    cards = [CARD | {"free_gb": 6}, CARD | {"name": "second", "free_gb": 3}]
    with pytest.raises(LapexError, match=r"second has 3.0 GB free, and 2 jobs at once need"):
        machine(jobs=4, cards=cards)
    assert machine(jobs=3, cards=cards)[0] == COMPUTE


@pytest.mark.parametrize(("jobs", "tried"), [(1, [0]), (2, [0, 1]), (5, [0, 1, 2])])
def test_cards_that_the_call_would_not_use_are_left_alone(monkeypatch, jobs, tried):
    monkeypatch.setattr(torch.cuda, "init", lambda: None)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    monkeypatch.setattr(probe, "_try_card", lambda index: probe.Card(index, [], error="busy"))
    assert [card.name for card in probe.probe(jobs).cards] == tried


def test_what_can_work_slowly_does_so_with_one_notice(machine):
    compute, said = machine(graph_error="capture failed", missing_for_compiling="a C compiler")
    assert (compute.cuda_graphs, compute.compile) == (False, False)
    assert "capture failed" in said[1] and "a C compiler" in said[2]
    assert machine() == (compute, [])  # as in a job, which inherits the call's findings


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_the_real_probe_finds_that_there_is_no_gpu(monkeypatch):
    monkeypatch.delenv(preflight.FOUND, raising=False)
    with pytest.raises(LapexError, match="--resources gpu=0") as refusal:
        preflight.usable_compute(COMPUTE, "thesis", print)
    assert "crashed" not in str(refusal.value)


def test_a_missing_compiler_is_found(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("CC", raising=False)
    assert probe.missing_for_compiling() == "a C compiler"


@pytest.fixture
def listed_card(tmp_path, monkeypatch):
    """Call it with a card's name, which nvidia-smi then lists."""

    def install(name):
        (tmp_path / "nvidia-smi").write_text(f"#!{sys.executable}\nprint('{name}, 535.54')")
        (tmp_path / "nvidia-smi").chmod(0o755)
        devices.listed_gpus.cache_clear()

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(devices, "LIBRARY", "no-such-library.so")
    monkeypatch.chdir(tmp_path)
    yield install
    devices.listed_gpus.cache_clear()


def test_a_card_that_only_nvidia_smi_sees_is_explained(listed_card, monkeypatch):
    listed_card("Tesla T4")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert "Tesla T4 (driver 535.54)" in devices.unusable_gpu_notice()
    assert "isn't on the library path" in devices.unusable_gpu_notice()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "Unset it" in devices.unusable_gpu_notice()


def test_the_announced_cost_depends_on_the_card(listed_card):
    seconds = []
    for name in (
        "Tesla T4",
        "NVIDIA GeForce RTX 3090",
        "NVIDIA A100-SXM4-40GB",
        "NVIDIA H100 PCIe",
    ):
        listed_card(name)
        plan = make_plan(ROOT, {"envs": "half_cheetah"}, has_gpu=True)
        model = next(model for model in costs.TERAFLOPS if model in name)
        assert f"as fast as the {model}, at a guessed" in plan.gpu_rates.source
        job = plan.job(RunFile("thesis", "half_cheetah", "ensemble-renyi", "seed_0", "exploration"))
        seconds.append(job.expected_seconds)
    assert seconds == sorted(set(seconds), reverse=True) and seconds[0] > 3 * seconds[1]


def test_the_cost_is_that_of_the_card_that_cuda_uses(listed_card, monkeypatch):
    def name_the_card(buffer, size, device):
        buffer.value = b"NVIDIA H100 PCIe"
        return 0

    listed_card("Tesla T4")
    monkeypatch.setattr(devices, "visible_gpus", lambda: 1)
    monkeypatch.setattr(devices, "_library", lambda: SimpleNamespace(cuDeviceGetName=name_the_card))
    assert "as fast as the H100" in make_plan(ROOT, {}, has_gpu=True).gpu_rates.source
