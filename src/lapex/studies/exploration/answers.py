"""Chapter 4's discussions: what matches the thesis in each environment, what doesn't, and why."""

import pandas as pd

from lapex.report import thesis_values
from lapex.report.answers import Scores, final_scores, in_a_list, number, paragraph, span
from lapex.report.names import in_sentence
from lapex.report.statistics import Effect, half_width
from lapex.studies.exploration import own_answers, summaries
from lapex.studies.exploration.comparisons import ACTIVE, FAVOURITE, MAX, PLANNER
from lapex.support.setting_types import split_explorer

THESIS_RUNS = 3
"""Each of the thesis's values in chapter 4 is a mean of this many runs."""


def _others(means: pd.Series, subject: str, unit: str = "") -> str:
    found = [
        f"{number(means[name], 0)}{unit} for {in_sentence(name)}"
        for name in ("random", "correlated", PLANNER)
        if name in means
    ]
    return f"{subject} is {in_a_list(found)}." if found else ""


def _order(means: pd.DataFrame) -> str:
    if (correlation := summaries.rank_correlation(means)) is None:
        return ""
    agreement = "is close to" if correlation >= summaries.SAME_ORDER else "is not"
    leader = in_sentence(means.ours.idxmax())
    return (
        f"Their order {agreement} the thesis's: the rank correlation is {number(correlation)}. "
        f"The highest mean here is that of {leader}."
    )


def _success(scores: Scores) -> str:
    if (means := summaries.beside_thesis(scores, "mountain_car")).empty:
        return ""
    text = (
        f"With the data of the thesis's explorers, the car arrives in {span(means.ours, 0, '%')} "
        f"of the episodes. The thesis has {span(means.thesis, 0, '%')}."
    )
    if len(means) > 1 and means.ours.nunique() == 1:
        text += " So here this score can't rank them."
    quick = final_scores(scores["mountain_car"], "mountain_car", "success_100").mean()
    if len(quick := quick[quick.index.isin(means.index)]):
        text += (
            " Our episodes are longer than the 100 steps that the thesis's text allows. Within "
            f"that limit, our car arrives in {span(quick, 0, '%')}."
        )
        if quick.min() > means.thesis.max():
            text += " So the limit doesn't explain the difference, and we haven't found what does."
    return text


def _first_flag(scores: pd.DataFrame) -> str:
    """A run that never arrives has no number of steps, so a row with such runs is given apart."""
    steps = final_scores(scores, "mountain_car", "steps_to_flag").mean()
    arrived = final_scores(scores, "mountain_car", "arrived")
    lost = [name for name in arrived if arrived[name].min() == 0]
    steps = steps.drop(lost)
    if (active := steps[steps.index.isin(ACTIVE)]).empty:
        return ""
    sentences = [
        "While exploring, the mean number of steps to the first flag is "
        f"{span(active, 0)} for the thesis's explorers.",
        _others(steps, "It"),
    ]
    for name in lost:
        runs = arrived[name].dropna()
        reached = f"{(runs > 0).sum()} of {len(runs)} runs reach it"
        sentences.append(f"With {in_sentence(name)}, {reached}.")
    return paragraph(*sentences)


def _maze(scores: Scores) -> list[str]:
    if (means := summaries.beside_thesis(scores, "ant_maze")).empty:
        return []
    coverage = final_scores(scores["ant_maze"], "ant_maze", "coverage").mean()
    overall = (
        f"The mean coverage of the thesis's explorers is {number(means.ours.mean(), 0)}%, where "
        f"the thesis has {number(means.thesis.mean(), 0)}%."
    )
    rows = [
        f"{number(means.ours[name], 0)}% for {in_sentence(name)} (against "
        f"{number(means.thesis[name], 0)}%)"
        for name in (MAX, FAVOURITE)
        if name in means.index
    ]
    named = f"It is {in_a_list(rows)}." if rows else ""
    return [
        paragraph(overall, named, _order(means)),
        _others(coverage, "The coverage", "%"),
        own_answers.what_helps_the_favourite(scores),
    ]


def _lead(found: Effect | None, first: str, second: str) -> str:
    """A sentence that says which of two sides earns more, if the runs can tell."""
    if not found:
        return ""
    if found.low <= 0 <= found.high:
        return f"The runs can't tell {first} from {second}."
    more = "more" if found.effect > 0 else "less"
    low, high = sorted([abs(found.low), abs(found.high)])
    return (
        f"The return of {first} is {number(abs(found.effect), 0)} {more} than that of {second} "
        f"(95% interval {number(low, 0)} to {number(high, 0)})."
    )


def _favourite_by_task(scores: Scores) -> str:
    """Running and flipping are given apart, since their mean can hide two opposite differences."""
    sentences = []
    for task in ("running", "flipping"):
        found = summaries.compared(scores, "half_cheetah", "favourite_minus_max", task)
        if text := _lead(found, in_sentence(FAVOURITE), in_sentence(MAX)):
            sentences.append(f"In {task}, {text[0].lower()}{text[1:]}")
    return paragraph(*sentences)


def _noise(scores: Scores, means: pd.DataFrame) -> str:
    """How large a lead the thesis's few runs could show, if they vary as much as ours."""
    if not {FAVOURITE, MAX} <= {*means.index}:
        return ""
    returns = final_scores(scores["half_cheetah"], "half_cheetah", "average")[[FAVOURITE, MAX]]
    error = (returns.var().sum() / THESIS_RUNS) ** 0.5
    chance = half_width(error, 2 * THESIS_RUNS - 1)  # two samples of three have four degrees
    lead = means.thesis[FAVOURITE] - means.thesis[MAX]
    return (
        f"In the thesis, the favourite leads MAX by {number(lead, 0)} in the average of both "
        f"tasks, over three runs. If those vary as much as ours, a lead of up to "
        f"{number(chance, 0)} could be chance."
    )


def _cheetah(scores: Scores) -> list[str]:
    if (means := summaries.beside_thesis(scores, "half_cheetah")).empty:
        return []
    overall = (
        f"The thesis's explorers earn an average return of {number(means.ours.mean(), 0)}, where "
        f"the thesis has {number(means.thesis.mean(), 0)}."
    )
    active = "the thesis's explorers"
    baselines = {
        "active_minus_random": (active, "random actions"),
        "active_minus_correlated": (active, "correlated noise"),
        "max_minus_reactive": ("MAX", "its reactive form"),
        "active_minus_own_sac": (active, "model-free SAC's own policies"),
    }
    against_baselines = (
        _lead(summaries.compared(scores, "half_cheetah", name), *sides)
        for name, sides in baselines.items()
    )
    return [
        paragraph(overall, _order(means)),
        paragraph(_favourite_by_task(scores), _noise(scores, means)),
        paragraph(*against_baselines),
    ]


def _calibration(scores: Scores) -> str:
    """The thesis's units are unknown, so only the order of the methods is compared."""
    ours = final_scores(scores["calibration"], "half_cheetah", "average_ause_sum").mean()
    theirs = thesis_values.final("B.1", "half_cheetah", "average_ause_sum")
    means = pd.DataFrame({"ours": ours, "thesis": theirs}).dropna()
    by_method = means.groupby(lambda explorer: split_explorer(explorer)[0]).mean()
    if len(by_method) < 2:
        return ""
    here, there = (in_a_list(map(in_sentence, by_method[c].sort_values().index)) for c in by_method)
    if here == there:
        return f"From best to worst, the order of the methods is the thesis's: {here}."
    return f"From best to worst, our order of the methods is {here}. The thesis's is {there}."


def answers(scores: Scores) -> dict[str, list[str]]:
    return {
        "mountain-car": [_success(scores), _first_flag(scores["mountain_car"])],
        "maze": _maze(scores),
        "cheetah": _cheetah(scores),
        "calibration": [_calibration(scores)],
        "ablation": own_answers.ablation(scores),
        "task-error": own_answers.task_error(scores),
    }
