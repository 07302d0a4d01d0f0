"""What the studies' `answers.py` share. Those turn per-seed scores into the report's sentences.

A sentence is written only if its rows have enough runs, so a narrowed or an unfinished study says
less, and nothing false.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from lapex.pipeline.runs import FEWEST_RUNS
from lapex.report.names import explorer_label
from lapex.report.statistics import paired_effect
from lapex.report.text_tables import TextTable
from lapex.support.setting_types import split_explorer

Scores = Mapping[str, pd.DataFrame]
"""Each table's per-seed scores, by the table's `SCORES`."""


class Headline(NamedTuple):
    """A finding on the report's first screen."""

    topic: str
    sentences: list[str]
    section: str
    """The id of the section that has the details."""
    points: Sequence[str] = ()
    """A list that stands under the sentences."""


class Timings(NamedTuple):
    """What the report's section on speed shows."""

    sentences: list[str]
    caption: str
    panels: list[TextTable]


def final_scores(scores: pd.DataFrame, problem: str, metric: str) -> pd.DataFrame:
    """The scores at the last checkpoint, with a row for each seed and a column for each explorer.

    They are of the largest scale that has any, and never of smoke runs. An explorer is left out if
    it has too few runs, or if a seed diverged, since the other seeds would flatter it.
    """
    for scale in ("thesis", "laptop"):
        rows = scores[(scores.scale == scale) & (scores.problem == problem)]
        rows = rows.assign(explorer=(rows.method + "-" + rows.utility).str.rstrip("-"))
        last, diverged = rows.step.max(), rows.explorer[rows.metric == "diverged"]
        rows = rows[(rows.metric == metric) & (rows.step.isna() | (rows.step == last))]
        table = rows[~rows.explorer.isin(diverged)].pivot_table("value", "seed", "explorer")
        if not (table := table.dropna(axis=1, thresh=FEWEST_RUNS)).empty:
            return table.dropna(how="all")
    return pd.DataFrame()


def tied_with_lowest(table: pd.DataFrame, test_share: float = 0) -> list[str]:
    """The other columns whose paired difference from the lowest mean may be zero."""
    lowest, *others = table.mean().sort_values().index
    excess = {name: (table[name] - table[lowest]).dropna() for name in others}
    return [name for name in others if not paired_effect(excess[name], 1, test_share).low > 0]


def name_of(explorer: str) -> str:
    """A label for use in a sentence, where the comma of "Laplace, full" would read as a list's."""
    method, comma, part = explorer_label(*split_explorer(explorer)).partition(", ")
    part, dot, utility = part.partition(" · ")
    return f"{method} ({part}){dot}{utility}" if comma else method


def in_a_list(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def number(value: float, digits: int = 2) -> str:
    return f"{value:z,.{digits}f}".replace("-", "−")


def span(values: pd.Series, digits: int = 2, unit: str = "") -> str:
    """Such as "3 to 10", or one number if the two ends are printed alike."""
    ends = (number(end, digits) + unit for end in (values.min(), values.max()))
    return " to ".join(dict.fromkeys(ends))
