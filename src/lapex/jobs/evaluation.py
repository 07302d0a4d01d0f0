"""Scores one checkpoint of a saved buffer with the common evaluator."""

from lapex import records
from lapex.exploration.buffer import Buffer
from lapex.exploration.evaluate import Evaluation
from lapex.jobs.harness import Job
from lapex.jobs.resumable import Attempt, run_resumably


def evaluate(job: Job) -> None:
    score_buffer(job, "evaluation", int(job.wildcards.step), Evaluation)


def score_whole_buffer(job: Job, kind: str, work_type: type[Evaluation]) -> None:
    score_buffer(job, kind, job.params.settings["exploration"]["schedule"]["steps"], work_type)


def score_buffer(job: Job, kind: str, step: int, work_type: type[Evaluation]) -> None:
    saved = records.read(job.input.buffer, "buffer")
    buffer, origin = Buffer.from_arrays(saved.arrays, step), saved.header["origin"]

    def score(attempt: Attempt) -> list[records.Record]:
        scores: dict[str, float] = {}
        arrays: records.Arrays = {}
        diverged = saved.header["diverged"] if buffer.size < step else []
        if not diverged:
            work = work_type(job.params.settings, buffer, attempt.runtime)
            diverged = attempt.divergences(attempt.run(work), step)
            if not diverged:
                scores, arrays = work.results()
        header = attempt.header(origin, step=step, scores=scores, diverged=diverged)
        return [records.Record(kind, header, arrays)]

    run_resumably(job, f"{kind} {step}", score, origin)
