"""Makes and reads the test set, which holds the transitions of a planner solving the tasks."""

from lapex import records
from lapex.pipeline.provenance import digest
from lapex.pipeline.resumable import Attempt
from lapex.rl.buffer import Buffer
from lapex.rl.specs import TaskTransitionSpec
from lapex.rl.task_transitions import TaskTransitions
from lapex.support.errors import LapexError


def plan_tasks(attempt: Attempt[TaskTransitionSpec]) -> list[records.Record]:
    work = TaskTransitions(attempt.job.spec, attempt.runtime)
    if reason := attempt.run(work):
        raise LapexError(f"The task planner made no test set. {reason}")
    arrays: records.Arrays = {}
    for task, test_set in work.test_sets.items():
        arrays |= records.grouped(task, test_set.arrays())
    header = attempt.header(digest(None, arrays), returns=work.returns, diverged=[])
    return [records.Record("task_transitions", header, arrays)]


def by_task(record: records.Record) -> dict[str, Buffer]:
    """Each task's transitions, from the record that `plan_tasks` made."""
    return {task: Buffer.from_arrays(record.group(task)) for task in record.header["returns"]}
