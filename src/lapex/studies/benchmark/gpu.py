"""Measures on a GPU: a policy rebuild with and without CUDA graphs, and the Laplace subnetwork."""

import torch

from lapex.pipeline.hardware import use_tf32
from lapex.rl.specs import PolicySpec
from lapex.studies.benchmark import laplace
from lapex.studies.benchmark.loops import HotLoops
from lapex.studies.benchmark.specs import BenchmarkSpec, Explorations
from lapex.studies.benchmark.timing import Measured, Measurement, medians
from lapex.support.runtime import Runtime


def measure(sizes: BenchmarkSpec, explorations: Explorations, device: torch.device) -> Measured:
    setup = laplace.at_cheetah_size(sizes, explorations.large, device)
    measurements = [
        *laplace.linearised(setup, laplace.LARGE),
        *laplace.against_ensemble(setup, {}),
        _graphs_against_eager(explorations.large, device),
    ]
    return Measured(measurements)


def _graphs_against_eager(spec: PolicySpec, device: torch.device) -> Measurement:
    rows = spec.schedule.steps // 10
    eager = HotLoops(spec, Runtime(0, device), rows)
    fast = HotLoops(spec, Runtime(0, device, compile=True, cuda_graphs=True), rows)

    def rebuild(loops: HotLoops, tf32: bool) -> None:
        use_tf32(tf32)
        loops.rebuild()

    slow, quick = medians(3, lambda: rebuild(eager, False), lambda: rebuild(fast, True))
    detail = f"{quick:.1f} s against {slow:.1f} s, on a buffer of {rows:,}"
    return Measurement("One policy rebuild", slow / quick, "× eager", detail)
