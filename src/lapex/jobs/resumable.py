"""What the long jobs share: a device, a random stream, a checkpoint, and their outputs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from lapex import records
from lapex.gpu import preflight
from lapex.jobs import hardware
from lapex.jobs.checkpoint import Checkpoint, Work
from lapex.jobs.harness import Job, log
from lapex.jobs.provenance import Provenance, digest
from lapex.randomness import stream_seed
from lapex.runtime import Runtime
from lapex.settings.compute import Compute


@dataclass
class Attempt:
    """One process's go at a job."""

    job: Job
    runtime: Runtime
    checkpoint: Checkpoint
    provenance: Provenance
    compute: Compute

    def run(self, work: Work) -> str | None:
        """Run to the end, with checkpoints. If the work diverges, return the reason."""
        seconds = self.compute.checkpoint_seconds, self.job.resources.expected_s
        return self.checkpoint.run(work, self.runtime.device, *seconds)

    def divergences(self, reason: str | None, step: int) -> list[dict[str, Any]]:
        """A header's `diverged`, given what `run` returned."""
        return (
            [{"seed": self.job.params.seeds[0], "step": step, "reason": reason}] if reason else []
        )

    def header(self, origin: str, **more: Any) -> dict[str, Any]:
        return self.provenance.header(origin, self.checkpoint.earlier_seconds, **more)


def run_resumably(
    job: Job,
    stream: str,
    compute_outputs: Callable[[Attempt], list[records.Record]],
    origin: str = "",
) -> None:
    """Write one record to each of the job's outputs. `origin` is a digest of its input."""
    compute = Compute.parse(job.config["compute"])  # not a param, so that a change reruns nothing
    hardware.use_cpu(job.threads)
    seed = job.params.seeds[0]
    wants_gpu = bool(job.resources.gpu)
    identity = [job.params.settings, job.params.code, seed, stream, origin]
    checkpoint = Checkpoint(
        Path(job.params.checkpoint), digest([*identity, wants_gpu, torch.__version__])
    )
    with checkpoint.locked():
        results = checkpoint.results()
        if results is None:
            if wants_gpu:
                compute = preflight.checked(compute, job.config["scale"], log.info)
            with hardware.claim_device(wants_gpu, compute.tf32) as device:
                runtime = Runtime(
                    stream_seed(seed, stream), device, compute.compile, compute.cuda_graphs
                )
                provenance = Provenance(job, hardware.gpu_name(device))
                results = compute_outputs(Attempt(job, runtime, checkpoint, provenance, compute))
            checkpoint.finish(results)
        for path, record in zip(job.output, results, strict=True):
            records.write(path, record)
