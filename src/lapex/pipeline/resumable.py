"""What the long jobs share: a device, a random stream and a checkpoint."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from lapex.pipeline import hardware
from lapex.pipeline.checkpoint import Checkpoint, Work
from lapex.pipeline.divergence import Divergence
from lapex.pipeline.gpu import preflight
from lapex.pipeline.job import Job, log
from lapex.pipeline.provenance import Provenance, digest
from lapex.records import Header, Record
from lapex.support.randomness import stream_seed
from lapex.support.runtime import Runtime
from lapex.support.specs import RunSpec

SomeRun = TypeVar("SomeRun", bound=RunSpec)


@dataclass
class Attempt(Generic[SomeRun]):
    """One process's attempt at a job, which an earlier process may have begun."""

    job: Job[SomeRun]
    runtime: Runtime
    checkpoint: Checkpoint
    provenance: Provenance

    def run(self, work: Work) -> str | None:
        """Run to the end, with checkpoints. If the work diverges, return the reason."""
        seconds = self.job.compute.checkpoint_seconds, self.job.expected_seconds
        return self.checkpoint.run(work, self.runtime.device, *seconds)

    def divergences(self, reason: str | None, step: int) -> list[Divergence]:
        """A header's `diverged`, given what `run` returned."""
        return [{"seed": self.job.seeds[0], "step": step, "reason": reason}] if reason else []

    def header(self, origin: str, **more: object) -> Header:
        return self.provenance.header(origin, self.checkpoint.earlier_seconds, **more)


def run_resumably(
    job: Job[SomeRun],
    stream: str,
    compute_records: Callable[[Attempt[SomeRun]], list[Record]],
    origin: str = "",
) -> list[Record]:
    """Compute the job's records, or return those that an earlier process finished.

    `stream` names the job's random stream, and `origin` is a digest of its input.
    """
    hardware.use_cpu(job.threads)
    seed, compute = job.seeds[0], job.compute
    checkpoint = Checkpoint(job.checkpoint, digest([job.params, stream, origin, job.uses_gpu]))
    with checkpoint.locked():
        if results := checkpoint.results():
            return results
        if job.uses_gpu:
            compute = preflight.usable_compute(compute, job.scale, log.info)
        with hardware.claim_device(job.uses_gpu, compute.tf32) as device:
            seed = stream_seed(seed, stream)
            runtime = Runtime(seed, device, compute.compile, compute.cuda_graphs)
            provenance = Provenance(job, hardware.gpu_name(device))
            results = compute_records(Attempt(job, runtime, checkpoint, provenance))
        checkpoint.finish(results)
        return results
