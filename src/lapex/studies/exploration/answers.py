"""Chapter 4's discussions: what matches the thesis in each environment, what doesn't, and why."""

import pandas as pd

from lapex.report import thesis_values
from lapex.report.answers import (
    Scores,
    final_scores,
    in_a_list,
    number,
    paragraph,
    span,
    unsigned_interval,
    values_of,
)
from lapex.report.names import in_sentence
from lapex.report.statistics import Effect, half_width
from lapex.studies.exploration import own_answers, summaries
from lapex.studies.exploration.comparisons import (
    ACTIVE,
    FAVOURITE,
    LINEARISED,
    MAX,
    PLANNER,
    WITH_ENTROPY,
    WITH_RENYI,
)
from lapex.support.setting_types import split_explorer

THESIS_RUNS = 3
"""Each of the thesis's values in chapter 4 is a mean of this many runs."""
OUR_ROWS = "random", "correlated", LINEARISED, PLANNER
"""The rows that a discussion gives beside the thesis's explorers."""


def _others(means: pd.Series, subject: str, unit: str = "") -> str:
    values = values_of(means, OUR_ROWS, 0, unit)
    return values and f"{subject} is {values}."


def _explorers(means: pd.DataFrame) -> str:
    """A narrowed or a diverged run has only some of them, and the thesis's mean is of those."""
    if len(means) >= len(ACTIVE):
        return "the thesis's explorers"
    return f"those {len(means)} of the thesis's explorers that ran"


def _order(scores: Scores, problem: str) -> str:
    means = summaries.beside_thesis(scores, problem)
    if (correlation := summaries.rank_correlation(means)) is None:
        return ""
    if not summaries.can_be_ranked(scores, problem):
        return "Our means differ by no more than chance, so our runs can't rank the explorers."
    agreement = "is close to" if correlation >= summaries.SAME_ORDER else "is not"
    return (
        f"The explorers' order {agreement} the thesis's: the rank correlation is "
        f"{number(correlation)}. The highest mean here is that of "
        f"{in_sentence(means.ours.idxmax())}, and the lowest is that of "
        f"{in_sentence(means.ours.idxmin())}."
    )


def _success(scores: Scores) -> str:
    if (means := summaries.beside_thesis(scores, "mountain_car")).empty:
        return ""
    text = (
        f"With the data of {_explorers(means)}, the car arrives in {span(means.ours, 0, '%')} of "
        f"the episodes. The thesis has {span(means.thesis, 0, '%')} at the best checkpoints, and "
        "itself draws no firm conclusion from them."
    )
    if len(means) > 1 and means.ours.nunique() == 1:
        text += " Here this score can't rank them."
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
    """A run that never arrives would count as its whole length, so its row is given apart."""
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


def _by_utility(means: pd.DataFrame) -> str:
    """The thesis's two utilities are far apart in the maze, which shapes its ranking."""
    if len(means) < len(ACTIVE):
        return ""
    renyi, entropy = (means.loc[list(names)].mean() for names in (WITH_RENYI, WITH_ENTROPY))
    gap = (means.ours - means.thesis).abs().mean()
    return (
        f"Over its four methods, the thesis covers {number(renyi.thesis, 0)}% with the Rényi "
        f"utility and {number(entropy.thesis, 0)}% with the entropy. Here they cover "
        f"{number(renyi.ours, 0)}% and {number(entropy.ours, 0)}%. A single explorer is "
        f"{number(gap, 0)} points from the thesis's value, on average."
    )


def _posture(scores: Scores) -> str:
    """A run stores the poses of one episode only."""
    inverted = final_scores(scores["ant_maze"], "ant_maze", "upside_down").mean()
    if (active := inverted[inverted.index.isin(ACTIVE)]).empty:
        return ""
    return paragraph(
        "The ant needn't walk, since an episode goes on when it falls over. In the episode of each "
        "run that covers the most, the explorers' ant is upside down for "
        f"{span(active, 0, '%')} of the steps.",
        _others(inverted, "That share", "%"),
    )


def _maze(scores: Scores) -> list[str]:
    if (means := summaries.beside_thesis(scores, "ant_maze")).empty:
        return []
    coverage = final_scores(scores["ant_maze"], "ant_maze", "coverage").mean()
    overall = (
        f"The mean coverage of {_explorers(means)} is {number(means.ours.mean(), 0)}%, where the "
        f"thesis has {number(means.thesis.mean(), 0)}%."
    )
    rows = [
        f"{number(means.ours[name], 0)}% for {in_sentence(name)} (against "
        f"{number(means.thesis[name], 0)}%)"
        for name in (MAX, FAVOURITE)
        if name in means.index
    ]
    named = f"It is {in_a_list(rows)}." if rows else ""
    return [
        paragraph(overall, named, _order(scores, "ant_maze")),
        _by_utility(means),
        _others(coverage, "The coverage", "%"),
        _posture(scores),
        own_answers.what_helps_the_favourite(scores),
    ]


def _lead(found: Effect | None, first: str, second: str) -> str:
    """A sentence that says which of two sides earns more, if the runs can tell."""
    if not found:
        return ""
    if found.low <= 0 <= found.high:
        return f"The runs can't tell {first} from {second}."
    more = "more" if found.effect > 0 else "less"
    return (
        f"The return of {first} is {number(abs(found.effect), 0)} {more} than that of {second} "
        f"(95% interval {unsigned_interval(found.low, found.high)})."
    )


def _by_task(scores: Scores, comparison: str, first: str, second: str) -> str:
    """Running and flipping are given apart, since their mean can hide two opposite differences."""
    sentences = []
    for task in ("running", "flipping"):
        found = summaries.compared(scores, "half_cheetah", comparison, task)
        if text := _lead(found, first, second):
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


def _failures(scores: Scores) -> str:
    failed = final_scores(scores["half_cheetah"], "half_cheetah", "failed_policies_running").mean()
    if "random" not in failed or (active := failed[failed.index.isin(ACTIVE)]).empty:
        return ""
    return (
        f"Of the running policies that learn from random actions, {number(failed.random, 0)}% fail "
        f"outright. With the explorers' data, {number(active.mean(), 0)}% do."
    )


def _cheetah(scores: Scores) -> list[str]:
    if (means := summaries.beside_thesis(scores, "half_cheetah")).empty:
        return []
    overall = (
        f"The average return of {_explorers(means)} is {number(means.ours.mean(), 0)}. The thesis "
        f"has {number(means.thesis.mean(), 0)}, at each one's best checkpoint."
    )
    noise = summaries.compared(scores, "half_cheetah", "active_minus_correlated")
    favourite = _by_task(scores, "favourite_minus_max", in_sentence(FAVOURITE), in_sentence(MAX))
    explorers = "the thesis's explorers"
    return [
        paragraph(overall, _order(scores, "half_cheetah")),
        paragraph(favourite, _noise(scores, means)),
        paragraph(
            _lead(noise, explorers, "correlated noise"),
            _by_task(scores, "active_minus_random", explorers, "random actions"),
            _failures(scores),
        ),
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
        "mountain-car": [
            _success(scores),
            _first_flag(scores["mountain_car"]),
            own_answers.at_the_thesis_settings(scores),
        ],
        "maze": _maze(scores),
        "cheetah": _cheetah(scores),
        "calibration": [_calibration(scores)],
        "ablation": own_answers.ablation(scores),
        "task-error": own_answers.task_error(scores),
    }
