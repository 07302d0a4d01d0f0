"""Chapter 3's discussions: what matches the thesis, and which method to use."""

import pandas as pd

from lapex.report.answers import (
    Scores,
    capitalised,
    final_scores,
    in_a_list,
    number,
    paragraph,
    span,
)
from lapex.report.names import in_sentence, quantity
from lapex.studies.regression import summaries
from lapex.studies.regression.settings import UCI_BENCHMARK
from lapex.studies.regression.summaries import BOSTON, SIMULATED

METRICS = {"nll": 2, "rmse": 2, "ause_sum": 0}
"""Table 3.1's metrics, each with the decimals that a sentence gives it."""
EXPLANATIONS = {
    ("simulated", "map", "nll"): (
        "Most of the plain network's NLL comes from the points far from its training data, where "
        "nothing constrains the noise that it predicts."
    ),
    ("boston", "dropout", "rmse"): (
        "The author's own notebook has an RMSE of 4.55 for dropout on Boston, so the thesis's "
        "table seems to come from another run."
    ),
}
"""What is known about a cell of the thesis's table, to be said if our runs don't match it."""
PLACES = {
    BOSTON: "On Boston with the thesis's recipe",
    UCI_BENCHMARK: "On Boston with the default recipe",
    SIMULATED: "On the simulated data",
}


def _matches(cells: dict[str, pd.DataFrame]) -> str:
    counts = [
        f"{part.matches.sum()} of its {len(part)} {quantity(metric)}s"
        for metric, part in cells.items()
        if len(part)
    ]
    if not counts:
        return ""
    return (
        "The thesis has one run of each method. We say that its value matches if it is in the "
        f"range where 95% of our own runs would fall. That holds for {in_a_list(counts)}."
    )


def _misses(metric: str, cells: pd.DataFrame) -> str:
    digits = METRICS[metric]
    missed = [
        f"{in_sentence(cell.method)} on {in_sentence(cell.problem)} ({number(cell.ours, digits)} "
        f"against {number(cell.thesis, digits)})"
        for cell in cells.itertuples()
        if not cell.matches
    ]
    return f"Our {quantity(metric)} differs for {in_a_list(missed)}." if missed else ""


def _order(problem: str, cells: pd.DataFrame) -> str:
    """Whether the NLL picks the same winner here as in the thesis."""
    own = cells[cells.problem == problem].set_index("method")
    if len(own) < 2:
        return ""
    ours, theirs = own.ours.idxmin(), own.thesis.idxmin()
    text = f"On {in_sentence(problem)}, {in_sentence(ours)} has the lowest NLL"
    if ours == theirs:
        return f"{text}, as in the thesis."
    gap = number(own.ours[theirs] - own.ours[ours])
    return f"{text}. The thesis's winner, {in_sentence(theirs)}, is {gap} behind."


def _reproduction(scores: Scores) -> list[str]:
    cells = {metric: summaries.beside_thesis(scores, metric) for metric in METRICS}
    orders = (_order(problem, cells["nll"]) for problem in ("simulated", "boston"))
    misses = (_misses(metric, part) for metric, part in cells.items())
    explanations = (
        EXPLANATIONS.get((cell.problem, cell.method, metric), "")
        for metric, part in cells.items()
        for cell in part.itertuples()
        if not cell.matches
    )
    return [paragraph(_matches(cells), *orders), paragraph(*misses, *explanations)]


def _ranking(problem: str, table: pd.DataFrame) -> str:
    if table.empty:
        return ""
    means = table.mean()
    text = f"{PLACES[problem]}, {in_sentence(means.idxmin())} has the lowest mean NLL, "
    text += f"{number(means.min())}."
    tied = summaries.tied(table, problem)
    if len(tied) == len(means) - 1:
        return f"{text} The runs can't tell it from any other method."
    if tied:
        rivals = (f"{in_sentence(name)} ({number(means[name])})" for name in tied)
        return f"{text} The runs can't tell it from {in_a_list(rivals)}."
    second = means.nsmallest(2).index[1]
    return f"{text} {capitalised(in_sentence(second))} is next, with {number(means[second])}."


def _gaussian_process(scores: Scores) -> str:
    """The survey has a baseline that needs no network."""
    means = final_scores(scores["survey"], "boston", "nll").mean()
    if not {"gaussian_process", "laplace_subnet"} <= {*means.index}:
        return ""
    return (
        "A table this small may need no network at all. In the survey, a Gaussian process scores "
        f"{number(means.gaussian_process)} on it, and subnetwork Laplace "
        f"{number(means.laplace_subnet)}."
    )


def _outside_the_range(scores: Scores) -> str:
    if not (found := summaries.outside_the_range(scores)):
        return ""
    means, constant = found
    return (
        "That problem is a poor guide to real data. Its noise outside the training range is larger "
        "than any inside, which no method can know, so it rewards wide error bars. Outside the "
        f"range the constant Gaussian scores {number(constant)}, and the methods {span(means.nll)}."
    )


def answers(scores: Scores) -> dict[str, list[str]]:
    rankings = {problem: _ranking(problem, summaries.nlls(scores, problem)) for problem in PLACES}
    on_boston = paragraph(rankings[BOSTON], rankings[UCI_BENCHMARK])
    return {
        "regression": _reproduction(scores),
        "choice": [
            on_boston and paragraph(on_boston, _gaussian_process(scores)),
            paragraph(rankings[SIMULATED], _outside_the_range(scores)),
        ],
    }
