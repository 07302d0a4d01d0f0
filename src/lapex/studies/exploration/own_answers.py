"""The discussions of our own studies in chapter 4: tests of its settings, and the task error."""

from typing import Any

import pandas as pd

from lapex.pipeline.runs import FEWEST_RUNS
from lapex.report import thesis_values
from lapex.report.answers import (
    Scores,
    capitalised,
    explorer_names,
    final_scores,
    in_a_list,
    number,
    paragraph,
    span,
    tied_with_lowest,
    unsigned_interval,
    values_of,
)
from lapex.report.names import in_sentence, order, problem_order
from lapex.studies.exploration.comparisons import ACTIVE, FAVOURITE, MAX, PLANNER
from lapex.studies.exploration.scores import TASK_ERROR_TASKS
from lapex.studies.exploration.settings import ABLATION_START, THESIS_SETTINGS
from lapex.studies.exploration.tables import table_s_8, table_s_9, table_s_11
from lapex.support.setting_types import split_explorer


def _gains(scores: Scores) -> pd.DataFrame:
    """Each change's gain for each explorer. Only the reference has the ablation's scores."""
    per_seed = scores.get(table_s_8.SCORES, scores["ant_maze"][:0])
    cells = table_s_8.summarise(per_seed[per_seed.scale != "smoke"])
    gains = cells[(cells.metric == "gain") & (cells.runs >= FEWEST_RUNS)]
    gains = gains.assign(explorer=explorer_names(gains))
    return gains.sort_values("problem", key=lambda names: names.map(problem_order), kind="stable")


def what_helps_the_favourite(scores: Scores) -> str:
    gains = _gains(scores)
    if (helpful := gains[(gains.explorer == FAVOURITE) & (gains.low > 0)]).empty:
        return ""
    start = final_scores(scores[table_s_8.SCORES], ABLATION_START, "coverage")
    if FAVOURITE not in start:
        return ""  # A seed diverged.
    changes = ", or with ".join(map(in_sentence, helpful.problem))
    return (
        "The favourite is sensitive to how its small model is built. Table S.8 starts from a model "
        "that keeps its weights between rebuilds, with which the favourite covers "
        f"{number(start[FAVOURITE].mean(), 0)}%. That rises by {span(helpful.value, 0)} points "
        f"with {changes}. The laptop scale has the fresh networks."
    )


def _restores_the_order(scores: Scores) -> str:
    """The plainest difference from the thesis is that between its two ensembles."""
    per_seed = scores[table_s_8.SCORES].query("metric == 'coverage' and method == 'ensemble'")
    means = per_seed.pivot_table("value", "problem", "utility").dropna()
    if not {"renyi", "entropy"} <= {*means}:
        return ""
    theirs = thesis_values.final("4.3", "ant_maze", "coverage")
    lead = theirs[MAX] - theirs["ensemble-entropy"]
    ours = means.renyi - means.entropy
    text = f"In the thesis, MAX leads the ensemble with entropy by {number(lead, 0)} points. "
    if ours.max() <= 0:
        return f"{text}None of these changes puts it ahead."
    change = in_sentence(ours.idxmax())
    return f"{text}Its largest lead here is {number(ours.max(), 0)}, with {change}."


def _change(cell: Any) -> str:
    return (
        f"{'gains' if cell.value > 0 else 'loses'} {number(abs(cell.value), 0)} points with "
        f"{in_sentence(cell.problem)} (95% interval {unsigned_interval(cell.low, cell.high)})."
    )


def ablation(scores: Scores) -> list[str]:
    if (gains := _gains(scores)).empty:
        return []
    paragraphs = [_restores_the_order(scores)]
    clear = gains[(gains.low > 0) | (gains.high < 0)]
    for explorer in sorted(clear.explorer.unique(), key=lambda name: order(*split_explorer(name))):
        cells = list(clear[clear.explorer == explorer].itertuples())
        subjects = [capitalised(in_sentence(explorer)), *["It"] * (len(cells) - 1)]
        sentences = zip(subjects, map(_change, cells), strict=True)
        paragraphs.append(" ".join(f"{subject} {change}" for subject, change in sentences))
    caveat = (
        f"No other effect is clear. The intervals of the {len(gains)} comparisons aren't corrected "
        "for their number."
    )
    return [*paragraphs, caveat]


def at_the_thesis_settings(scores: Scores) -> str:
    """What MountainCar's first steps reach at full size. Only the reference has these scores."""
    per_seed = scores.get(table_s_9.SCORES, scores["mountain_car"][:0])
    arrived, steps, highest = (
        final_scores(per_seed, THESIS_SETTINGS, metric)
        for metric in ("arrived", "steps_to_flag", "highest_position")
    )
    if not arrived.columns.isin(ACTIVE).any():
        return ""
    sentences = ["Table S.9 has the first steps of a run at the thesis's own settings."]
    for name in arrived:
        runs, successes = arrived[name].dropna(), steps[name][arrived[name] > 0]
        text = f"With {in_sentence(name)}, {len(successes)} of {len(runs)} runs reach the flag"
        if successes.empty:
            sentences.append(f"{text}, and their highest positions are {span(highest[name])}.")
        else:
            sentences.append(f"{text}, after {span(successes, 0)} steps.")
    return paragraph(*sentences)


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
        "The task error is of use only if its correlation with the return is negative. Over the "
        f"runs of the explorers that have a model, the rank correlation is {in_a_list(found)}. "
        f"The tables use the error of {in_a_list(TASK_ERROR_TASKS)}, which was chosen by that sign "
        "in the committed runs."
    )


def task_error(scores: Scores) -> list[str]:
    errors = final_scores(scores["half_cheetah"], "half_cheetah", "task_error")
    active, means = errors.loc[:, errors.columns.isin(ACTIVE)], errors.mean()
    if active.shape[1] < 2:
        return []
    lowest = in_sentence(active.mean().idxmin())
    tied = [in_sentence(name) for name in tied_with_lowest(active)]
    others = values_of(means, (PLANNER, "correlated", "random"), 2)
    ranking = paragraph(
        f"The thesis's explorers have task errors of {span(active.mean())}.",
        f"The lowest is that of {lowest}.",
        f"The runs can't tell it from {in_a_list(tied)}." if tied else "",
        f"The error is {others}." if others else "",
    )
    return [_agreement_with_the_return(scores), ranking]
