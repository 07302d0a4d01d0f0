"""Chapter 3's answer: which method to use for regression, and what a constant prediction scores."""

import pandas as pd

from lapex.report.answers import (
    Headline,
    Scores,
    final_scores,
    in_a_list,
    name_of,
    number,
    span,
    tied_with_lowest,
)
from lapex.report.trivial_baselines import constant_gaussian_nll
from lapex.studies.regression.settings import UCI_BENCHMARK
from lapex.studies.regression.shared_rows import TEST_SHARES

SIMULATED = "simulated_resampled"
COMPARISONS = {
    SIMULATED: "the simulated data",
    "boston_resampled": "Boston",
    UCI_BENCHMARK: "Boston with the default recipe",
}
"""The problems on which each seed has its own split, so that no one split decides."""


def _tables(scores: Scores) -> dict[str, pd.DataFrame]:
    """The NLLs of each comparison that has at least two methods."""
    both = pd.concat([scores["regression"], scores["yardstick"]])
    tables = {problem: final_scores(both, problem, "nll") for problem in COMPARISONS}
    return {problem: table for problem, table in tables.items() if table.shape[1] > 1}


def _choice(scores: Scores) -> list[str]:
    """The method whose worst result is nearest to the best, among those that ran everywhere."""
    tables = _tables(scores)
    means = pd.DataFrame({problem: table.mean() for problem, table in tables.items()})
    shortfalls = (means - means.min()).dropna().max(axis=1).sort_values()
    if len(shortfalls) < 2:
        return []
    first, second, *_ = shortfalls.index
    for problem in (problem for problem in tables if problem != UCI_BENCHMARK):
        if means[problem][first] >= constant_gaussian_nll(problem, tables[problem].index):
            return [
                f"No method can be recommended. {name_of(first)} is nearest to the lowest NLL "
                f"throughout, and on {COMPARISONS[problem]} a constant Gaussian beats it."
            ]
    if len(tables) == 1:
        return []  # one comparison says nothing about a method's worst case
    gaps = (means.max() - means.min()).sort_values()
    return [
        f"{name_of(first)} is the safest of {len(shortfalls)} methods. In {len(tables)} "
        "comparisons, its mean negative log-likelihood (NLL) is at most "
        f"{number(shortfalls[first])} above the lowest.",
        f"{name_of(second)} is next, at {number(shortfalls[second])}.",
        f"The methods differ by up to {number(gaps.iloc[-1], 1)} on "
        f"{COMPARISONS[gaps.index[-1]]}, and "
        f"{number(gaps.iloc[0], 1)} on {COMPARISONS[gaps.index[0]]}.",
    ]


def _ranking(problem: str, table: pd.DataFrame) -> str:
    means = table.mean()
    tied = tied_with_lowest(table, TEST_SHARES.get(problem, 0))
    return (
        f"On {COMPARISONS[problem]}, {name_of(means.idxmin())} has the lowest mean NLL, "
        f"{number(means.min())} against the {len(means)} methods' mean of {number(means.mean())}"
        + (f", but can't be told from {in_a_list(map(name_of, tied))}." if tied else ".")
    )


def _out_of_distribution(scores: Scores) -> list[str]:
    table = final_scores(scores["regression"], SIMULATED, "nll_out")
    if table.shape[1] < 2:
        return []
    means, constant = table.mean(), constant_gaussian_nll(SIMULATED, table.index, "_out")
    beaten = int((means > constant).sum())
    share = f"all {beaten}" if beaten == len(means) else f"{beaten} of the {len(means)}"
    sentences = [
        "On fresh simulated data outside the training range, a constant Gaussian has a lower mean "
        f"NLL than {share} methods: {number(constant)}, against {span(means)}."
    ]
    if not (held := final_scores(scores["regression"], SIMULATED, "coverage_out").mean()).empty:
        sentences.append(f"Their 95% intervals hold {span(held, 0, '%')} of those points.")
    return sentences


def answers(scores: Scores) -> dict[str, list[str]]:
    rankings = [_ranking(problem, table) for problem, table in _tables(scores).items()]
    outside = _out_of_distribution(scores)
    return {"regression": [" ".join(_choice(scores)), " ".join(rankings), " ".join(outside)]}


def headlines(scores: Scores) -> list[Headline]:
    return [
        Headline("Which method for regression", _choice(scores), "regression"),
        Headline("Against a trivial baseline", _out_of_distribution(scores), "regression"),
    ]
