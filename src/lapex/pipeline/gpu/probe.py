"""Tries the CUDA devices for a few seconds, and prints the findings as JSON.

This runs in a separate process, because a failed graph capture can leave CUDA unusable in the
process that attempted it.
"""

import json
import os
import shutil
import sys
import sysconfig
import warnings
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import torch

from lapex.pipeline.devices import driver_cuda_version
from lapex.pipeline.gpu.probe_result import Card, ProbeResult
from lapex.support.runtime import Runtime

REPLAYS = 8


def probe(jobs: int) -> ProbeResult:
    """Try only the devices that `jobs` parallel jobs would use. Others may be someone else's."""
    found = ProbeResult(torch.__version__, torch.version.cuda, driver_cuda_version())
    found.missing_for_compiling = missing_for_compiling()
    with warnings.catch_warnings(action="ignore"):  # `ProbeResult` has clearer messages
        found.start_error = error_of(torch.cuda.init)
        if found.start_error:
            return found
        found.architectures = torch.cuda.get_arch_list()
        found.cards = [_try_card(index) for index in range(min(jobs, torch.cuda.device_count()))]
        if not any(card.error for card in found.cards):
            device = torch.device("cuda", 0)
            found.graph_error = error_of(lambda: replay(Runtime(0, device, cuda_graphs=True)))
    return found


def error_of(attempt: Callable[[], object]) -> str:
    """The first line of the error that `attempt` raises, or an empty string if it succeeds."""
    try:
        attempt()
    except Exception as error:
        return first_line(error)
    return ""


def first_line(error: Exception) -> str:
    return (str(error).strip() or repr(error)).splitlines()[0]


def _try_card(index: int) -> Card:
    name = f"{torch.cuda.get_device_name(index)} (cuda:{index})"
    card = Card(name, list(torch.cuda.get_device_capability(index)))

    def compute() -> None:
        card.free_gb, card.total_gb = (size / 1e9 for size in torch.cuda.mem_get_info(index))
        ones = torch.ones(8, 8, device=torch.device("cuda", index))
        float((ones @ ones).sum())

    card.error = error_of(compute)
    return card


def replay(runtime: Runtime) -> None:
    """Raise an error unless a CUDA graph matches eager mode on a random matrix product."""
    totals = []
    for mode in (runtime, Runtime(runtime.seed, runtime.device)):
        total = torch.zeros(8, 8, device=mode.device)

        def add(matrix: torch.Tensor, mode: Runtime = mode, total: torch.Tensor = total) -> None:
            total.add_(matrix @ mode.normal(8, 8))

        step = mode.replayed(add)
        for count in range(REPLAYS):
            step(torch.full_like(total, count))
        totals.append(total.cpu())
    if not torch.allclose(totals[0], totals[1], rtol=1e-4, atol=1e-3):
        raise RuntimeError("a replayed graph gave other numbers than eager mode")


def missing_for_compiling() -> str:
    """Name a tool that `torch.compile` needs on a GPU and this machine lacks, if there is one."""
    if not any(map(shutil.which, [os.environ.get("CC", "gcc"), "clang"])):
        return "a C compiler"
    if not Path(sysconfig.get_paths()["include"], "Python.h").exists():
        return "Python's headers"
    return ""


if __name__ == "__main__":
    print(json.dumps(asdict(probe(int(sys.argv[1])))))
