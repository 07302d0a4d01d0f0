"""Scores every checkpoint of a saved buffer by its task error and its state coverage."""

from lapex.pipeline.job import Job
from lapex.pipeline.resumable import Attempt, run_resumably
from lapex.records import Record
from lapex.rl.buffer import Buffer
from lapex.rl.specs import TaskErrorSpec
from lapex.rl.task_error import TaskError
from lapex.studies.exploration.test_set import by_task


def measure_task_error(job: Job[TaskErrorSpec], saved: Record, task_transitions: Record) -> Record:
    buffer, origin = Buffer.from_arrays(saved.arrays), saved.header["origin"]
    test_sets, test_digest = by_task(task_transitions), task_transitions.header["origin"]

    def score(attempt: Attempt) -> list[Record]:
        work = TaskError(job.spec, buffer, test_sets, attempt.runtime)
        reason = attempt.run(work)
        step = work.checkpoints[len(work.scores)] if reason else 0
        diverged = attempt.divergences(reason, step) or saved.header["diverged"]
        header = attempt.header(origin, test_set=test_digest, scores=work.scores, diverged=diverged)
        return [Record("task_error", header)]

    return run_resumably(job, "task error", score, origin + test_digest)[0]
