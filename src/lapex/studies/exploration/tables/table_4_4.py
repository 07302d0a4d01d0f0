import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.reporting.layout import Column, Grid, Panel, grids, step_columns
from lapex.studies.exploration import scores

TITLE = "HalfCheetah"
CAPTION = (
    "The return is that of task policies that one common evaluator learns from each explorer's "
    "buffer. Best is the highest point of the mean curve, as in the thesis, so the best average "
    "needn't be the mean of the two bests. Final is its last point, and the two are the same for a "
    "row that is evaluated only at the end. Task error is the RMSE of one small network, trained "
    "on the buffer, on the transitions of a planner that has the true simulator. Lower is better, "
    "and predicting no change from the mean scores about 1. Means over seeds with 95% intervals. "
    "Task error, state coverage, correlated noise and planned information are ours, not the "
    "thesis's."
)
READS = runs_of(["half_cheetah"], "exploration", "evaluation", "task_error", "task_transitions")
SCORES = "half_cheetah"
TASKS = ("running", "flipping")

gather = scores.gather
summarise = scores.with_best_and_final


def panels(results: pd.DataFrame) -> list[Panel]:
    def columns(kind: str) -> list[Column]:
        return [
            Column(f"{task.title()}, {end}", f"{task}{kind}_{end}")
            for end in ("best", "final")
            for task in ("running", "flipping", "average")
        ]

    at_the_end = [Column(f"{t.title()}, final", f"task_error_{t}_final", digits=3) for t in TASKS]
    simulator = [Column(task.title(), f"{task}_simulator") for task in (*TASKS, "average")]
    return [
        Panel("Return", "half_cheetah", columns("")),
        Panel("Return of model-free SAC's own policy", "half_cheetah", columns("_own")),
        Panel("Task error", "half_cheetah", step_columns(results, "task_error", 3) + at_the_end),
        Panel("State coverage, %", "half_cheetah", step_columns(results, "state_coverage")),
        Panel("For scale, the return of the test set's episodes", "half_cheetah", simulator),
    ]


def for_paper(results: pd.DataFrame) -> list[Grid]:
    columns = [Column(f"{t.title()}, best", f"{t}_best", digits=0) for t in (*TASKS, "average")]
    columns += [
        Column("Average, final", "average_final", digits=0),
        Column("Task error, final", "task_error_final", digits=3),
    ]
    return grids(results, [Panel("Return and task error", "half_cheetah", columns)])
