"""What chapter 4's finding and discussions both read from the per-seed scores."""

import pandas as pd
from scipy.stats import f_oneway

from lapex.report import thesis_values
from lapex.report.answers import Scores, final_scores
from lapex.report.statistics import Effect
from lapex.studies.exploration.comparisons import COMPARISONS
from lapex.studies.exploration.tables.table_s_12 import difference

FEWEST_TO_RANK = 4
SAME_ORDER = 0.7
"""The rank correlation from which two rankings are said to agree."""
IN_THE_THESIS = {
    "mountain_car": ("success", "4.2", "success_best"),
    "ant_maze": ("coverage", "4.3", "coverage"),
    "half_cheetah": ("average", "4.4", "average_best"),
}
"""Each environment's main metric, and the thesis's table and column of it."""


def beside_thesis(scores: Scores, problem: str) -> pd.DataFrame:
    """Our final mean and the thesis's value, for each of its explorers that has been run."""
    metric, table, column = IN_THE_THESIS[problem]
    ours = final_scores(scores[problem], problem, metric).mean()
    theirs = thesis_values.final(table, problem, column)
    return pd.DataFrame({"ours": ours, "thesis": theirs}).dropna()


def rank_correlation(means: pd.DataFrame) -> float | None:
    """Spearman's correlation of the two columns, if they have enough rows that differ."""
    if len(means) < FEWEST_TO_RANK or means.ours.nunique() < 2:
        return None
    return float(means.corr("spearman").iloc[0, 1])


def can_be_ranked(scores: Scores, problem: str) -> bool:
    """Whether an analysis of variance finds any difference among the thesis's explorers."""
    table = final_scores(scores[problem], problem, IN_THE_THESIS[problem][0])
    runs = [table[name].dropna() for name in beside_thesis(scores, problem).index]
    return bool(f_oneway(*runs).pvalue < 0.05)


def compared(scores: Scores, problem: str, name: str, metric: str = "") -> Effect | None:
    """One of the `COMPARISONS`, by default on the environment's main metric."""
    metric = metric or IN_THE_THESIS[problem][0]
    return difference(scores[problem], problem, metric, COMPARISONS[name])
