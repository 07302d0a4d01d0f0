"""Chapter 4's answers. The thesis's explorers are always given as a mean and a range."""

import pandas as pd

from lapex.report.answers import (
    Scores,
    final_scores,
    in_a_list,
    name_of,
    number,
    span,
    tied_with_lowest,
)
from lapex.studies.exploration.comparisons import ACTIVE, COMPARISONS, FAVOURITE, MAX
from lapex.studies.exploration.scores import TASK_ERROR_TASKS
from lapex.studies.exploration.tables.table_s_12 import difference

IN_THESIS = (*ACTIVE, "laplace_subnet-entropy")
OTHERS = {
    "random": "random actions",
    "correlated": "correlated noise",
    "laplace_last-information_planned": "our planner",
}


def _compared(table: pd.DataFrame, subject: str, digits: int, unit: str = "") -> str:
    """One sentence with the explorers' mean and range, and the baselines' means."""
    means = table.mean()
    if (active := means[means.index.isin(IN_THESIS)]).empty:
        return ""
    text = f"{subject} is {number(active.mean(), digits)}{unit} "
    if len(active) == 1:
        text += "for one of the thesis's explorers."
    else:
        text += f"on average over {len(active)} of the thesis's explorers, whose own means are "
        text += f"{span(active, digits, unit)}."
    others = [
        f"{number(means[name], digits)}{unit} for {words}"
        for name, words in OTHERS.items()
        if name in means
    ]
    return text + (f" It is {in_a_list(others)}." if others else "")


def _mountain_car(scores: pd.DataFrame) -> str:
    """A run that never arrives has no number of steps, so a row with such runs is given apart."""
    steps = final_scores(scores, "mountain_car", "steps_to_flag")
    arrived = final_scores(scores, "mountain_car", "arrived")
    lost = [name for name in arrived if arrived[name].min() == 0]
    subject = "On MountainCar, the number of steps to the first flag"
    if not (text := _compared(steps.drop(columns=lost), subject, 0)):
        return ""
    for name in lost:
        runs = arrived[name].dropna()
        text += (
            f" With {OTHERS.get(name) or name_of(name)}, {(runs > 0).sum()} of {len(runs)} runs "
            "reach it."
        )
    return text


def _lowest_error(errors: pd.DataFrame) -> str:
    active = errors.loc[:, errors.columns.isin(IN_THESIS)]
    if active.shape[1] < 2:
        return ""
    return (
        f"Among the thesis's explorers, {name_of(active.mean().idxmin())} has the lowest task "
        f"error, and {len(tied_with_lowest(active))} of the other {active.shape[1] - 1} can't be "
        "told from it."
    )


def _favourite_in_the_maze(coverage: pd.DataFrame) -> str:
    if not {FAVOURITE, MAX} <= {*coverage}:
        return ""
    favourite, baseline = (number(coverage[name].mean(), 0) for name in (FAVOURITE, MAX))
    return (
        f"The thesis's favourite, {name_of(FAVOURITE)}, covers {favourite}%, and MAX {baseline}%."
    )


def _favourite_by_task(scores: pd.DataFrame) -> str:
    """Running and flipping are given apart, since their mean can hide two opposite differences."""
    parts = []
    for task in ("running", "flipping"):
        if found := difference(scores, "half_cheetah", task, COMPARISONS["favourite_minus_max"]):
            value, low, high = (number(end, 0) for end in found[:3])
            parts.append(f"{value} in {task} (95% interval {low} to {high})")
    return (
        f"The return of the thesis's favourite minus MAX's is {in_a_list(parts)}." if parts else ""
    )


def answers(scores: Scores) -> dict[str, list[str]]:
    maze = final_scores(scores["ant_maze"], "ant_maze", "coverage")
    errors, returns = (
        final_scores(scores["half_cheetah"], "half_cheetah", metric)
        for metric in ("task_error", "average")
    )
    kept = in_a_list(TASK_ERROR_TASKS)
    return {
        "environments": [
            _mountain_car(scores["mountain_car"]),
            _compared(maze, "The share of the maze that is covered in the end", 0, "%"),
            _favourite_in_the_maze(maze),
        ],
        "cheetah": [
            _compared(returns, "The final return, as the mean of running and flipping,", 0),
            _favourite_by_task(scores["half_cheetah"]),
            _compared(errors, f"The final task error on {kept}, where lower is better,", 2),
            _lowest_error(errors),
        ],
    }
