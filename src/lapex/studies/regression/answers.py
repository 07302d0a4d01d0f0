"""Chapter 3's discussions: what matches the thesis, and which method to use."""

import pandas as pd

from lapex.report import thesis_values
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
from lapex.report.trivial_baselines import least_squares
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
    UCI_BENCHMARK: "With the default recipe",
    SIMULATED: "On the simulated data",
}


def _matches(cells: dict[str, pd.DataFrame]) -> str:
    counts = [
        f"{part.matches.sum()} of {len(part)} {quantity(metric)}s"
        for metric, part in cells.items()
        if len(part)
    ]
    if not counts:
        return ""
    text = (
        "The thesis has one run of each method. We say that its value matches if it is in the "
        f"range where 95% of our own runs would fall. That holds for {in_a_list(counts)}."
    )
    if cells["nll"].method.str.startswith("laplace").any():
        text += " Laplace keeps the plain network's RMSE, so that is counted once."
    return text


def _misses(metric: str, cells: pd.DataFrame) -> str:
    digits = METRICS[metric]
    missed = [
        f"{in_sentence(cell.method)} on {in_sentence(cell.problem)} ({number(cell.ours, digits)} "
        f"against {number(cell.thesis, digits)})"
        for cell in cells.itertuples()
        if not cell.matches
    ]
    return f"Our {quantity(metric)} differs for {in_a_list(missed)}." if missed else ""


def _order(scores: Scores, problem: str) -> str:
    """Sets the lowest NLL here beside the thesis's, if all of its methods have run."""
    table = final_scores(scores["regression"], problem, "nll")
    in_thesis = thesis_values.final("3.1", problem, "nll")
    if not {*in_thesis.index} <= {*table}:
        return ""
    table = table[in_thesis.index]
    leaders = summaries.leaders(table, problem)
    names, winner = in_a_list(map(in_sentence, leaders)), in_thesis.idxmin()
    text = f"On {in_sentence(problem)}, {names} "
    text += "has the lowest NLL" if len(leaders) == 1 else "tie for the lowest NLL"
    if leaders == [winner]:
        return f"{text}, as in the thesis."
    return f"{text}. In the thesis, {in_sentence(winner)} has it."


def _reproduction(scores: Scores) -> list[str]:
    cells = {metric: summaries.beside_thesis(scores, metric) for metric in METRICS}
    orders = (_order(scores, problem) for problem in ("simulated", "boston"))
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
        return f"{text} Its lead over any other method may be chance."
    if tied:
        rivals = (f"{in_sentence(name)} ({number(means[name])})" for name in tied)
        return f"{text} Its lead over {in_a_list(rivals)} may be chance."
    second = means.nsmallest(2).index[1]
    return f"{text} {capitalised(in_sentence(second))} is next, with {number(means[second])}."


def _linear_model(scores: Scores) -> str:
    errors = final_scores(scores["regression"], BOSTON, "rmse")
    if errors.shape[1] < 2:
        return ""
    nll, rmse = least_squares(BOSTON, errors.index)
    text = (
        f"A linear model has an NLL of {number(nll)} there. Its RMSE is {number(rmse)}, against "
        f"{span(errors.mean())} for the networks"
    )
    is_underfitted = errors.mean().max() > rmse
    return text + (", so that recipe leaves some of them underfitted." if is_underfitted else ".")


def _gaussian_process(scores: Scores) -> str:
    """The survey has a baseline that needs no network."""
    means = final_scores(scores["survey"], "boston", "nll").mean()
    if not {"gaussian_process", "laplace_subnet"} <= {*means.index}:
        return ""
    return (
        "A data set this small may need no network at all. The appendix's survey trains on fewer "
        f"of its rows, and there a Gaussian process scores {number(means.gaussian_process)} and "
        f"subnetwork Laplace {number(means.laplace_subnet)}."
    )


def _outside_the_range(scores: Scores) -> str:
    if not (found := summaries.outside_the_range(scores)):
        return ""
    means, constant = found
    return (
        "That problem is a poor guide to real data. Its noise is largest where it has no training "
        "points. No method can know that, so it rewards wide error bars. At those places the "
        f"constant Gaussian scores {number(constant)}, and the methods {span(means.nll)}."
    )


def answers(scores: Scores) -> dict[str, list[str]]:
    rankings = {problem: _ranking(problem, summaries.nlls(scores, problem)) for problem in PLACES}
    default = rankings[UCI_BENCHMARK]
    return {
        "regression": _reproduction(scores),
        "choice": [
            paragraph(rankings[BOSTON], _linear_model(scores)),
            default and paragraph(default, _gaussian_process(scores)),
            paragraph(rankings[SIMULATED], _outside_the_range(scores)),
        ],
    }
