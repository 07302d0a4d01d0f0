"""Checks the GPU before a long run: once per Snakemake call, or once per job on a cluster."""

import os
import subprocess
import sys
from collections.abc import Callable

from lapex.pipeline.compute import Compute
from lapex.pipeline.devices import listed_gpus
from lapex.pipeline.gpu.probe_result import ON_THE_CPU, ProbeResult
from lapex.support.errors import LapexError

FOUND = "LAPEX_GPU_FINDINGS"
"""The environment variable that passes the probe's findings from Snakemake to its jobs."""
GB_PER_JOB = {"thesis": 2.5, "laptop": 1.0, "smoke": 1.0}
"""GPU memory per job, estimated from the evaluator's ensemble, the replay memory and CUDA."""


def run_probe(jobs: int) -> str:
    command = [sys.executable, "-P", "-m", "lapex.pipeline.gpu.probe", str(jobs)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        cause = (done.stderr.strip() or f"exit status {done.returncode}").splitlines()[-1]
        raise LapexError(
            f"Trying the GPU crashed ({cause}). Check the driver with nvidia-smi. {ON_THE_CPU}"
        )
    return done.stdout.splitlines()[-1]


def usable_compute(
    compute: Compute, scale: str, say: Callable[[str], None], jobs_at_once: int = 1
) -> Compute:
    """Turn off the accelerations that don't work here. Raises an error if the GPU is unusable."""
    is_first = FOUND not in os.environ
    text = run_probe(jobs_at_once) if is_first else os.environ[FOUND]
    found = ProbeResult.from_json(text)
    if is_first:
        found.refuse_if_unusable(jobs_at_once, GB_PER_JOB[scale])
        say(found.description(next((gpu.driver for gpu in listed_gpus()), None)))
        for notice in found.notices(compute.cuda_graphs, compute.compile):
            say(notice)
        os.environ[FOUND] = text
    working = {
        "cuda_graphs": compute.cuda_graphs and not found.graph_error,
        "compile": compute.compile and not found.missing_for_compiling,
    }
    return compute.model_copy(update=working)
