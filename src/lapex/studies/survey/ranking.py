"""Ranks the leaderboard's entries by their paired distance from the best one.

Each seed has its own split, and splits differ by more than many methods do. So a mean over fewer
seeds, such as HMC's, can't be set beside the others. A difference within each seed can.
"""

from typing import Any

import pandas as pd

from lapex.report import statistics
from lapex.studies.survey.settings import TEST_SHARES

RANKED_METRICS = ("nll", "nll_in", "nll_out", "nll_rotation", "nll_noise")
ENTRY = ["method", "utility"]


def best_of(table: pd.DataFrame) -> Any:
    """The column with the lowest mean, among those with the most seeds. Rows are seeds."""
    return table.loc[:, table.count() == table.count().max()].mean().idxmin()


def above_best(table: pd.DataFrame) -> pd.DataFrame:
    return table.sub(table[best_of(table)], axis=0)


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """The leaderboard's cells. Each ranked metric also gets cells named `excess_<metric>`."""
    parts, ranked = [scores], scores[scores.metric.isin(RANKED_METRICS)]
    for _, rows in ranked.groupby(["scale", "problem", "metric"]):
        excess = above_best(rows.pivot_table("value", "seed", ENTRY)).unstack().rename("value")
        rows = rows.drop(columns="value").join(excess, on=[*ENTRY, "seed"]).dropna(subset="value")
        parts.append(rows.assign(metric="excess_" + rows.metric))
    return statistics.summarise_by_problem(pd.concat(parts), TEST_SHARES)
