import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.registry import PROBLEMS, THESIS_PROBLEMS
from lapex.reporting import scores, statistics
from lapex.reporting.layout import Column, Panel
from lapex.reporting.names import label

TITLE = "Regression"
CAPTION = (
    "Test metrics, as means over seeds with 95% intervals. Lower is better. AUSE (sum) is the "
    "thesis's form, which grows with the test set, and AUSE is the usual normalised one. On the "
    "thesis's split the seeds differ only in training, and on fresh splits also in their data."
)
READS = runs_of(THESIS_PROBLEMS, "metrics")
SCORES = "regression"

gather = scores.gather_from_headers
summarise = statistics.summarise


def _columns(suffix: str = "", note: str = "") -> list[Column]:
    metrics = {"rmse": "RMSE", "nll": "NLL", "ause_sum": "AUSE (sum)", "ause": "AUSE"}
    return [Column(name + note, metric + suffix, digits=2) for metric, name in metrics.items()]


def panels(results: pd.DataFrame) -> list[Panel]:
    overall = [Panel(label(problem), problem, _columns()) for problem in PROBLEMS]
    split = [*_columns("_in", ", in"), *_columns("_out", ", out")]
    return overall + [
        Panel(f"{label(problem)}: in and out of distribution", problem, split)
        for problem in PROBLEMS
    ]
