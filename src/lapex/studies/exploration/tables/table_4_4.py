import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.report.layout import Column, Grid, Panel, grids, step_columns
from lapex.studies.exploration import scores

TITLE = "HalfCheetah"
CAPTION = (
    "The return is that of task policies that one common evaluator learns from each explorer's "
    "buffer. Best is the highest point of the mean curve, as in the thesis, so the best average "
    "needn't be the mean of the two bests. Final is its last point, and the two are the same for a "
    "row that is evaluated only at the end. Task error is the RMSE of one small network, trained "
    f"on the buffer, on the {' and '.join(scores.TASK_ERROR_TASKS)} transitions of a planner that "
    "has the true simulator. Lower is better, and Table S.11 sets it against the return. A policy "
    f"or an episode fails outright if its return is below {scores.FAILED_RETURN}. Means over seeds "
    "with 95% intervals. "
    "Task error, state coverage, correlated noise and planned information are ours, not the "
    "thesis's."
)
READS = runs_of(["half_cheetah"], "exploration", "evaluation", "task_error", "task_transitions")
SCORES = "half_cheetah"
TASKS = ("running", "flipping")

gather = scores.gather


def summarise(per_seed: pd.DataFrame) -> pd.DataFrame:
    """Leave out each single task's error. `task_error` has the tasks for which it is of use."""
    return scores.with_best_and_final(per_seed[~per_seed.metric.str.startswith("task_error_")])


def panels(results: pd.DataFrame) -> list[Panel]:
    def columns(kind: str) -> list[Column]:
        return [
            Column(f"{task.title()}, {end}", f"{task}{kind}_{end}", is_final=end == "final")
            for end in ("best", "final")
            for task in ("running", "flipping", "average")
        ]

    failures = [
        Column(f"{task.title()}, {what}", f"failed_{what}_{task}_final", digits=0)
        for task in TASKS
        for what in ("policies", "episodes")
    ]
    simulator = [Column(task.title(), f"{task}_simulator") for task in (*TASKS, "average")]
    return [
        Panel("Return", "half_cheetah", columns("")),
        Panel("Return of model-free SAC's own policy", "half_cheetah", columns("_own")),
        Panel("Outright failures in the final evaluation, %", "half_cheetah", failures),
        Panel("Task error", "half_cheetah", step_columns(results, "task_error", 3)),
        Panel("State coverage, %", "half_cheetah", step_columns(results, "state_coverage")),
        Panel("For scale, the return of the test set's episodes", "half_cheetah", simulator),
    ]


def for_paper(results: pd.DataFrame) -> list[Grid]:
    columns = [Column(f"{t.title()}, best", f"{t}_best", digits=0) for t in (*TASKS, "average")]
    columns += [
        Column("Average, final", "average_final", digits=0, is_final=True),
        Column("Task error, final", "task_error_final", digits=3),
    ]
    return grids(results, [Panel("Return and task error", "half_cheetah", columns)])
