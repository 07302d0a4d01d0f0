import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.records import Record
from lapex.report import layout, scores
from lapex.report.layout import Column, Grid, Panel
from lapex.report.names import label
from lapex.studies.regression import row_scores, shared_rows
from lapex.studies.regression.settings import THESIS_PROBLEMS
from lapex.support.registry import PROBLEMS

TITLE = "Regression"
CAPTION = (
    "Test metrics, as means over seeds with 95% intervals. Lower is better, except that the "
    "coverage of the 95% prediction intervals should be near 95. AUSE (sum) is the thesis's form, "
    "which grows with the test set. On the thesis's split the seeds differ only in training, so "
    "those intervals don't count the choice of test rows. Fresh splits of Boston share rows, and "
    "their intervals are widened for that."
)
READS = runs_of(THESIS_PROBLEMS, "metrics", "predictions")
SCORES = "regression"

summarise = shared_rows.summarise


def gather(runs: list[Record]) -> pd.DataFrame:
    metrics = scores.gather_from_headers(run for run in runs if run.kind == "metrics")
    coverages = row_scores.coverages([run for run in runs if run.kind == "predictions"])
    return pd.concat([metrics, coverages], ignore_index=True)


def _columns(suffix: str = "") -> list[Column]:
    metrics = {"rmse": "RMSE", "nll": "NLL", "ause_sum": "AUSE (sum)", "ause": "AUSE"}
    columns = [Column(name, metric + suffix, digits=2) for metric, name in metrics.items()]
    return [*columns, Column("Coverage, %", f"coverage{suffix}")]


def panels(results: pd.DataFrame) -> list[Panel]:
    overall = [Panel(label(problem), problem, _columns()) for problem in PROBLEMS]
    parts = {"_in": "in distribution", "_out": "out of distribution"}
    return overall + [
        Panel(f"{label(problem)}: {part}", problem, _columns(suffix))
        for problem in PROBLEMS
        for suffix, part in parts.items()
    ]


def for_paper(results: pd.DataFrame) -> list[Grid]:
    columns = [column for column in _columns() if column.metric != "ause"]
    return layout.grids(results, [Panel(label(problem), problem, columns) for problem in PROBLEMS])
