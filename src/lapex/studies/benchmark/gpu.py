"""Measures on a GPU: a policy rebuild with and without CUDA graphs, and the Laplace subnetwork."""

from typing import Any

import torch

from lapex.pipeline.hardware import use_tf32
from lapex.runtime import Runtime
from lapex.studies.benchmark import laplace
from lapex.studies.benchmark.loops import HotLoops
from lapex.studies.benchmark.timing import Measurement, medians


def measure(sizes: dict[str, Any], studies: dict[str, Any], device: torch.device) -> dict[str, Any]:
    setup = laplace.at_cheetah_size(sizes, studies["large"], device)
    measurements = [
        *laplace.linearised(setup, laplace.LARGE),
        *laplace.against_ensemble(setup, {}),
        _graphs_against_eager(studies["large"], device),
    ]
    return {"measurements": measurements}


def _graphs_against_eager(settings: dict[str, Any], device: torch.device) -> Measurement:
    rows = settings["schedule"]["steps"] // 10
    eager = HotLoops(settings, Runtime(0, device), rows)
    fast = HotLoops(settings, Runtime(0, device, compile=True, cuda_graphs=True), rows)

    def rebuild(loops: HotLoops, tf32: bool) -> None:
        use_tf32(tf32)
        loops.rebuild()

    slow, quick = medians(3, lambda: rebuild(eager, False), lambda: rebuild(fast, True))
    detail = f"{quick:.1f} s against {slow:.1f} s, on a buffer of {rows:,}"
    return Measurement("One policy rebuild", slow / quick, "× eager", detail)
