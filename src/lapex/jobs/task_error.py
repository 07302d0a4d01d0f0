"""Scores every checkpoint of a saved buffer by its task error and its state coverage."""

from lapex import records
from lapex.exploration.buffer import Buffer
from lapex.exploration.task_error import TaskError
from lapex.jobs.harness import Job
from lapex.jobs.resumable import Attempt, run_resumably
from lapex.jobs.task_transitions import read_test_sets


def measure_task_error(job: Job) -> None:
    saved = records.read(job.input.buffer, "buffer")
    buffer, origin = Buffer.from_arrays(saved.arrays), saved.header["origin"]
    test_sets, test_digest = read_test_sets(job.input.task_transitions[0])

    def score(attempt: Attempt) -> list[records.Record]:
        work = TaskError(job.params.settings, buffer, test_sets, attempt.runtime)
        reason = attempt.run(work)
        step = work.checkpoints[len(work.scores)] if reason else 0
        diverged = attempt.divergences(reason, step) or saved.header["diverged"]
        header = attempt.header(origin, test_set=test_digest, scores=work.scores, diverged=diverged)
        return [records.Record("task_error", header)]

    run_resumably(job, "task error", score, origin + test_digest)
