"""The survey's answer. It names no leader where a trivial baseline beats most of the methods."""

import pandas as pd

from lapex.reporting.answers import (
    Scores,
    final_scores,
    name_of,
    number,
    span,
    tied_with_lowest,
)
from lapex.studies.survey.baselines import trivial_nll

RANKINGS = {
    ("boston", "nll"): "Boston",
    ("digits", "nll"): "the digits",
    ("simulated", "nll"): "the simulated data",
    ("digits", "nll_rotation"): "rotated digits",
}
TEST_SHARES = {"boston": 1 / 4, "digits": 1 / 3}
"""The test rows' share of the training and test rows, where the seeds' splits overlap."""
LAPLACE = "laplace_full"


def _ranking(problem: str, metric: str, table: pd.DataFrame) -> str:
    means, place = table.mean(), RANKINGS[problem, metric]
    trivial = trivial_nll(problem, metric, table.index)
    if (beaten := (means > trivial).sum()) > len(means) / 2:
        baseline = "uniform probabilities" if problem == "digits" else "a constant Gaussian"
        return (
            f"On {place}, {beaten} of the {len(means)} entries have a higher mean NLL than "
            f"{baseline} ({number(trivial)}). That ranking rewards wide predictions, so it names "
            "no winner."
        )
    tied = tied_with_lowest(table, TEST_SHARES.get(problem, 0))
    text = (
        f"On {place}, the {len(means)} entries' mean NLLs are {span(means)}, with a median of "
        f"{number(means.median())}. {name_of(means.idxmin())} has the lowest, and {len(tied)} of "
        f"the others can't be told from it with {span(table.count(), 0)} seeds."
    )
    if LAPLACE in means and means.idxmin() != LAPLACE:
        rank = means.rank(method="min")[LAPLACE]
        text += f" {name_of(LAPLACE)} is in place {rank:.0f}, at {number(means[LAPLACE])}."
    return text


def answers(scores: Scores) -> dict[str, list[str]]:
    tables = {ranking: final_scores(scores["survey"], *ranking) for ranking in RANKINGS}
    return {"field": [_ranking(*key, table) for key, table in tables.items() if table.shape[1] > 1]}
