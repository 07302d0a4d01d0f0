"""Scores one checkpoint of a saved buffer with the common evaluator."""

from collections.abc import Callable
from typing import Any, Protocol

from lapex import records
from lapex.exploration.buffer import Buffer
from lapex.exploration.evaluate import Evaluation, Results
from lapex.jobs.checkpoint import Work
from lapex.jobs.harness import Job
from lapex.jobs.resumable import Attempt, run_resumably
from lapex.runtime import Runtime


class Scoring(Work, Protocol):
    def results(self) -> Results: ...


MakeScoring = Callable[[dict[str, Any], Buffer, Runtime], Scoring]


def evaluate(job: Job) -> None:
    score_buffer(job, "evaluation", int(job.wildcards.step), Evaluation)


def score_whole_buffer(job: Job, kind: str, make_work: MakeScoring, test_set: str = "") -> None:
    last = job.params.settings["exploration"]["schedule"]["steps"]
    score_buffer(job, kind, last, make_work, test_set)


def score_buffer(
    job: Job, kind: str, step: int, make_work: MakeScoring, test_set: str = ""
) -> None:
    """`test_set` is the digest of the task transitions, if the work reads them."""
    saved = records.read(job.input.buffer, "buffer")
    buffer, origin = Buffer.from_arrays(saved.arrays, step), saved.header["origin"]

    def score(attempt: Attempt) -> list[records.Record]:
        scores: dict[str, float] = {}
        arrays: records.Arrays = {}
        diverged = saved.header["diverged"] if buffer.size < step else []
        if not diverged:
            work = make_work(job.params.settings, buffer, attempt.runtime)
            diverged = attempt.divergences(attempt.run(work), step)
            if not diverged:
                scores, arrays = work.results()
        header = attempt.header(origin, step=step, scores=scores, diverged=diverged)
        if test_set:
            header["test_set"] = test_set
        return [records.Record(kind, header, arrays)]

    run_resumably(job, f"{kind} {step}", score, origin + test_set)
