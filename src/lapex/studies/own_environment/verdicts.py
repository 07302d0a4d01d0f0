"""The sentences in which `explore` compares each explorer with random actions, paired by seed.

A comparison that has too few finished seeds gives no sentence.
"""

from collections.abc import Sequence

import pandas as pd

from lapex.pipeline.runs import FEWEST_RUNS
from lapex.report.names import explorer_label
from lapex.report.statistics import paired_effect

RANDOM = ("random", "")
HEADINGS = {
    "model_error": ("Better than {}", "Worse than {}", "Tied with {}"),
    "coverage": ("Better than {}", "Worse than {}", "Tied with {}"),
    "best_episode": ("Better than with {}", "Worse than with {}", "Tied with {}"),
    "episode_length": ("Longer than with {}", "Shorter than with {}", "Tied with {}"),
    "planned_return": (
        "Earns more than the model from {}",
        "Earns less than the model from {}",
        "Tied with the model from {}",
    ),
}
"""Each metric's words for a gain, a loss and a tie."""
PLANNING_HEADINGS = (
    "Planning beats random actions in the model from",
    "Planning loses to random actions in the model from",
    "Planning is tied with random actions in the model from",
)


def _by_seed(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The scores at the last checkpoint, with a column for each explorer that has every seed."""
    last = scores[(scores.metric == metric) & (scores.step == scores.step.max())]
    return last.pivot(index="seed", columns=["method", "utility"], values="value").dropna(axis=1)


def _grouped(gains: pd.DataFrame, headings: Sequence[str]) -> str:
    """List the explorers whose gain is surely positive, surely negative, or neither."""
    effects = {key: paired_effect(gains[key]) for key in gains.mean().sort_values().index[::-1]}
    groups = (
        [key for key, effect in effects.items() if effect.low > 0],
        [key for key, effect in effects.items() if effect.high < 0],
        [key for key, effect in effects.items() if effect.low <= 0 <= effect.high],
    )
    return " ".join(
        f"{heading}: {'; '.join(explorer_label(*key) for key in keys)}."
        for heading, keys in zip(headings, groups, strict=True)
        if keys
    )


def verdict(scores: pd.DataFrame, metric: str) -> str:
    """Compare each explorer's runs with those that explored by random actions."""
    final = _by_seed(scores, metric)
    if len(final) < FEWEST_RUNS or RANDOM not in final or final.shape[1] < 2:
        return ""
    if metric == "episode_length" and final.stack(["method", "utility"]).nunique() == 1:
        return f"In every run it is {final.iloc[0, 0]:,.0f} steps."
    gains = final.drop(columns=[RANDOM]).sub(final[RANDOM], axis=0)
    headings = [heading.format("random actions") for heading in HEADINGS[metric]]
    return _grouped(-gains if metric == "model_error" else gains, headings)


def planning_verdict(scores: pd.DataFrame) -> str:
    """Compare planning in each explorer's model with acting at random from the same states."""
    gains = (_by_seed(scores, "planned_return") - _by_seed(scores, "random_return")).dropna(axis=1)
    if len(gains) < FEWEST_RUNS or gains.empty:
        return ""
    return _grouped(gains, PLANNING_HEADINGS)
