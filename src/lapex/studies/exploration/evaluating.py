"""Trains on a saved buffer and scores the result, for evaluation, calibration and Table S.2."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from lapex.pipeline.checkpoint import Work
from lapex.pipeline.job import Job
from lapex.pipeline.resumable import Attempt, run_resumably
from lapex.records import Arrays, Record
from lapex.rl.buffer import Buffer
from lapex.rl.evaluate import Results
from lapex.rl.specs import BufferSpec
from lapex.support.runtime import Runtime


class Scoring(Work, Protocol):
    def results(self) -> Results: ...


Scored = TypeVar("Scored", bound=BufferSpec)


def score_buffer(
    job: Job[Scored],
    kind: str,
    saved: Record,
    make_work: Callable[[Scored, Buffer, Runtime], Scoring],
    step: int = 0,
    test_set: str = "",
    repeat: int = 0,
) -> Record:
    """Score the buffer up to `step`, or all of it. `test_set` is the test set's digest, if any.

    Each `repeat` of a scoring has another random stream.
    """
    step = step or job.spec.exploration.schedule.steps
    buffer, origin = Buffer.from_arrays(saved.arrays, step), saved.header["origin"]

    def score(attempt: Attempt) -> list[Record]:
        scores: dict[str, float] = {}
        arrays: Arrays = {}
        diverged = saved.header["diverged"] if buffer.size < step else []
        if not diverged:
            work = make_work(job.spec, buffer, attempt.runtime)
            diverged = attempt.divergences(attempt.run(work), step)
            if not diverged:
                scores, arrays = work.results()
        header = attempt.header(origin, step=step, scores=scores, diverged=diverged)
        if test_set:
            header["test_set"] = test_set
        return [Record(kind, header, arrays)]

    stream = f"{kind} {step} {repeat}" if repeat else f"{kind} {step}"
    return run_resumably(job, stream, score, origin + test_set)[0]
