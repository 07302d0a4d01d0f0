"""Chapter 4's answers. The thesis's explorers are always given as a mean and a range."""

import pandas as pd

from lapex.reporting.answers import (
    Scores,
    final_scores,
    in_a_list,
    name_of,
    number,
    span,
    tied_with_lowest,
)
from lapex.studies.exploration.claims import ACTIVE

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


def answers(scores: Scores) -> dict[str, list[str]]:
    maze = final_scores(scores["ant_maze"], "ant_maze", "coverage")
    errors, returns = (
        final_scores(scores["half_cheetah"], "half_cheetah", metric)
        for metric in ("task_error", "average")
    )
    return {
        "environments": [
            _mountain_car(scores["mountain_car"]),
            _compared(maze, "The share of the maze that is covered in the end", 0, "%"),
        ],
        "cheetah": [
            _compared(returns, "The final return, as the mean of running and flipping,", 0),
            _compared(errors, "The final task error, where lower is better,", 2),
            _lowest_error(errors),
        ],
    }
