from dataclasses import replace

import pandas as pd

from lapex.pipeline.inputs import runs_of
from lapex.report.layout import Column, Grid, Panel, grids, side_by_side
from lapex.report.names import label
from lapex.studies.active_learning import scores
from lapex.studies.active_learning.settings import ACTIVE_LEARNING

TITLE = "Three ways to choose the rows to label"
CAPTION = (
    "Not in the thesis. The natural log of the test RMSE, in standard deviations of the test "
    "labels, averaged over the fits that follow a batch. Lower is better, and a difference of −0.1 "
    "is an RMSE about 10% lower. Differences are paired: for each seed, the strategies share their "
    "split, starting rows and initial weights. Means over seeds with 95% intervals, which are "
    "widened for Boston and Diabetes because their splits overlap."
)
READS = runs_of([ACTIVE_LEARNING], "curves")
SCORES = "active_learning"

gather = scores.gather
summarise = scores.summarise

COLUMNS = [
    Column("Mean log RMSE", "mean_log_rmse", digits=3),
    Column("Minus random picks", "minus_random_picks", digits=3),
    Column("Minus top variances", "minus_top_variances", digits=3),
]


def panels(results: pd.DataFrame) -> list[Panel]:
    return [Panel(label(name), name, COLUMNS) for name in (scores.ALL_PROBLEMS, *scores.PROBLEMS)]


def for_paper(results: pd.DataFrame) -> list[Grid]:
    by_problem = [(name, replace(COLUMNS[1], heading=label(name))) for name in scores.PROBLEMS]
    overall = grids(results, panels(results)[:1])
    return overall + side_by_side(results, COLUMNS[1].heading, by_problem)
