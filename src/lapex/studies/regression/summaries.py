"""What chapter 3's findings and discussions both read from the per-seed scores."""

import pandas as pd

from lapex.report import thesis_values
from lapex.report.answers import Scores, final_scores, tied_with_lowest
from lapex.report.statistics import could_be_a_run
from lapex.report.trivial_baselines import constant_gaussian_nll
from lapex.studies.regression.settings import UCI_BENCHMARK
from lapex.studies.regression.shared_rows import TEST_SHARES

SIMULATED, BOSTON = "simulated_resampled", "boston_resampled"
"""The problems on which each seed has its own split, so that no one split decides."""


def beside_thesis(scores: Scores, metric: str) -> pd.DataFrame:
    """A row for each cell of Table 3.1 that has been run, and whether our runs match it."""
    rows = []
    for problem in ("simulated", "boston"):
        runs = final_scores(scores["regression"], problem, metric)
        for method, value in thesis_values.final("3.1", problem, metric).items():
            repeats_map = metric == "rmse" and method.startswith("laplace")  # it keeps the mean
            if method in runs and not repeats_map:
                ours = runs[method].dropna()
                rows.append((problem, method, ours.mean(), value, could_be_a_run(value, ours)))
    return pd.DataFrame(rows, columns=["problem", "method", "ours", "thesis", "matches"])


def nlls(scores: Scores, problem: str) -> pd.DataFrame:
    """The NLLs on a problem, with a row for each seed. It is empty without two methods."""
    table = final_scores(pd.concat([scores["regression"], scores["yardstick"]]), problem, "nll")
    return table if table.shape[1] > 1 else pd.DataFrame()


def tied(table: pd.DataFrame, problem: str) -> list[str]:
    return tied_with_lowest(table, TEST_SHARES.get(problem, 0))


def leaders(table: pd.DataFrame, problem: str) -> list[str]:
    """The method with the lowest mean, and then those that can't be told from it."""
    return [table.mean().idxmin(), *tied(table, problem)]


def first_choice(scores: Scores) -> str | None:
    """The method with the lowest NLL on fresh splits of the real data, or None.

    It must beat the constant Gaussian, and must not be clearly behind with the default recipe.
    """
    if (table := nlls(scores, BOSTON)).empty:
        return None
    best = table.mean().idxmin()
    if table[best].mean() >= constant_gaussian_nll(BOSTON, table.index):
        return None
    default = nlls(scores, UCI_BENCHMARK)
    if best in default and best not in leaders(default, UCI_BENCHMARK):
        return None
    return str(best)


def outside_the_range(scores: Scores) -> tuple[pd.DataFrame, float] | None:
    """Each method's mean NLL and coverage away from the training data, and the constant's NLL."""
    nll, coverage = (
        final_scores(scores["regression"], SIMULATED, metric)
        for metric in ("nll_out", "coverage_out")
    )
    means = pd.DataFrame({"nll": nll.mean(), "coverage": coverage.mean()}).dropna()
    if len(means) < 2:
        return None
    return means, constant_gaussian_nll(SIMULATED, nll.index, "_out")
