"""Makes the test set of transitions that the tasks need, and reads it back."""

from lapex import records
from lapex.errors import LapexError
from lapex.exploration.buffer import Buffer
from lapex.exploration.task_transitions import TaskTransitions
from lapex.jobs.harness import Job
from lapex.jobs.provenance import digest
from lapex.jobs.resumable import Attempt, run_resumably


def plan_tasks(job: Job) -> None:
    run_resumably(job, "task transitions", _plan_tasks)


def _plan_tasks(attempt: Attempt) -> list[records.Record]:
    work = TaskTransitions(attempt.job.params.settings, attempt.runtime)
    if reason := attempt.run(work):
        raise LapexError(f"The task planner made no test set. {reason}")
    arrays: records.Arrays = {}
    for task, test_set in work.test_sets.items():
        arrays |= records.grouped(task, test_set.arrays())
    header = attempt.header(digest(None, arrays), returns=work.returns, diverged=[])
    return [records.Record("task_transitions", header, arrays)]


def read_test_sets(path: records.PathLike) -> tuple[dict[str, Buffer], str]:
    """Each task's transitions, and a digest of them all."""
    record = records.read(path, "task_transitions")
    test_sets = {task: Buffer.from_arrays(record.group(task)) for task in record.header["returns"]}
    return test_sets, record.header["origin"]
