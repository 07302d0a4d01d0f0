"""The discussions of our own studies in chapter 4: the ablation, and the task error."""

from typing import Any

import pandas as pd

from lapex.pipeline.runs import FEWEST_RUNS
from lapex.report.answers import (
    Scores,
    capitalised,
    final_scores,
    in_a_list,
    number,
    paragraph,
    span,
    tied_with_lowest,
)
from lapex.report.names import in_sentence, order, problem_order
from lapex.studies.exploration.comparisons import ACTIVE, FAVOURITE, PLANNER
from lapex.studies.exploration.scores import TASK_ERROR_TASKS
from lapex.studies.exploration.tables import table_s_8, table_s_11


def _gains(scores: Scores) -> pd.DataFrame:
    """Each change's gain for each explorer. Only the reference has the ablation's scores."""
    per_seed = scores.get(table_s_8.SCORES, scores["ant_maze"][:0])
    cells = table_s_8.summarise(per_seed[per_seed.scale != "smoke"])
    gains = cells[(cells.metric == "gain") & (cells.runs >= FEWEST_RUNS)]
    gains = gains[gains.method != table_s_8.ALL_EXPLORERS]
    gains = gains.assign(explorer=gains.method + "-" + gains.utility)
    return gains.sort_values("problem", key=lambda names: names.map(problem_order), kind="stable")


def what_helps_the_favourite(scores: Scores) -> str:
    gains = _gains(scores)
    if (helpful := gains[(gains.explorer == FAVOURITE) & (gains.low > 0)]).empty:
        return ""
    changes = in_a_list(map(in_sentence, helpful.problem))
    return (
        "The favourite is sensitive to how its small model is built. In Table S.8, its coverage "
        f"rises by {span(helpful.value, 0)} points with each of these changes: {changes}."
    )


def _change(cell: Any) -> str:
    low, high = sorted([abs(cell.low), abs(cell.high)])
    return (
        f"{'gains' if cell.value > 0 else 'loses'} {number(abs(cell.value), 0)} points with "
        f"{in_sentence(cell.problem)} (95% interval {number(low, 0)} to {number(high, 0)})."
    )


def ablation(scores: Scores) -> list[str]:
    if (gains := _gains(scores)).empty:
        return []
    by_explorer = []
    for explorer in sorted(gains.explorer.unique(), key=lambda name: order(*name.split("-"))):
        own, name = gains[gains.explorer == explorer], in_sentence(explorer)
        clear = own[(own.low > 0) | (own.high < 0)]
        sentences = [
            f"{'It' if place else capitalised(name)} {_change(cell)}"
            for place, cell in enumerate(clear.itertuples())
        ]
        by_explorer.append(paragraph(*sentences) or f"No change has a clear effect on {name}.")
    caveat = (
        f"These are the clear effects among {len(gains)} comparisons, whose intervals aren't "
        "corrected for their number."
    )
    return [paragraph(*by_explorer), caveat]


def _agreement_with_the_return(scores: Scores) -> str:
    per_seed = scores[table_s_11.SCORES]
    cells = table_s_11.summarise(per_seed[per_seed.scale != "smoke"])
    cells = cells[cells.method == "over_model_runs"].drop_duplicates("metric", keep="last")
    found = [
        f"{number(cell.value)} in {cell.metric.removeprefix('correlation_')}"
        for cell in cells.itertuples()
    ]
    if not found:
        return ""
    return (
        "The task error is of use only if a lower one goes with a higher return. Over the runs of "
        f"the explorers that have a model, their rank correlation is {in_a_list(found)}. The "
        f"tables use the error of {in_a_list(TASK_ERROR_TASKS)}."
    )


def task_error(scores: Scores) -> list[str]:
    errors = final_scores(scores["half_cheetah"], "half_cheetah", "task_error")
    active, means = errors.loc[:, errors.columns.isin(ACTIVE)], errors.mean()
    if active.shape[1] < 2:
        return []
    lowest = in_sentence(active.mean().idxmin())
    tied = [in_sentence(name) for name in tied_with_lowest(active)]
    others = [
        f"{number(means[name])} for {in_sentence(name)}"
        for name in (PLANNER, "correlated", "random")
        if name in means
    ]
    ranking = paragraph(
        f"The thesis's explorers have task errors of {span(active.mean())}.",
        f"The lowest is that of {lowest}.",
        f"The runs can't tell it from {in_a_list(tied)}." if tied else "",
        f"The error is {in_a_list(others)}." if others else "",
    )
    return [_agreement_with_the_return(scores), ranking]
