import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.report import statistics
from lapex.report.layout import Column, Panel
from lapex.studies.exploration import scores
from lapex.support.registry import ENVIRONMENTS

TITLE = "The dynamics models on one buffer"
CAPTION = (
    "The thesis leaves this for future work. For each seed, every model has the evaluator's "
    "network and budget, and learns from the same nine tenths of one explorer's buffer. Times are "
    "of the job's processor, and a prediction is one step of all the imagined actors. Memory is "
    "the fitted model's, with any curvature. Errors are of the standardised change of state. Means "
    "over seeds with 95% intervals."
)
READS = runs_of(list(ENVIRONMENTS), "trial")
SCORES = "trials"

gather = scores.gather
summarise = statistics.summarise

PANELS = {
    "Cost": [
        Column("Training, s", "fit_seconds"),
        Column("Prediction, ms", "predict_ms", digits=2),
        Column("Memory, MB", "memory_mb", digits=2),
    ],
    "On the held-out tenth": [
        Column("RMSE", "rmse", digits=3),
        Column("NLL", "nll", digits=2),
        Column("In the 95% interval, %", "coverage"),
        Column("AUSE", "ause", digits=3),
    ],
    "Score as the evaluator": [
        Column(task.title(), task) for task in ("running", "flipping", "average", "success")
    ],
}


def panels(results: pd.DataFrame) -> list[Panel]:
    return [Panel(title, name, shown) for name in ENVIRONMENTS for title, shown in PANELS.items()]
