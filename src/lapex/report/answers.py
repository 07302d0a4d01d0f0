"""What the studies' `answers.py` share. Those turn per-seed scores into the report's sentences.

A sentence is written only if its rows have enough runs, so a narrowed or an unfinished study says
less, and nothing false.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import pandas as pd

from lapex.pipeline.runs import FEWEST_RUNS
from lapex.report.names import in_sentence
from lapex.report.statistics import paired_effect
from lapex.report.text_tables import TextTable

Scores = Mapping[str, pd.DataFrame]
"""Each table's per-seed scores, by the table's `SCORES`, and the benchmark's under `TIMINGS`."""
TIMINGS = "timings"


class Finding(NamedTuple):
    """One of the findings that the report and the README open with."""

    lead: str
    """The finding in one sentence."""
    sentences: list[str]
    section: str
    """The id of the section that has the details."""


class Timings(NamedTuple):
    """The table of measurements in the report's section on speed."""

    caption: str
    panels: list[TextTable]


def explorer_names(rows: pd.DataFrame) -> pd.Series:
    """Each row's method and utility as one name, such as ensemble-renyi or random."""
    return (rows.method + "-" + rows.utility).str.rstrip("-")


def final_scores(scores: pd.DataFrame, problem: str, metric: str) -> pd.DataFrame:
    """The scores at the last checkpoint, with a row for each seed and a column for each explorer.

    They are of the largest scale that has any, and never of smoke runs. An explorer is left out if
    it has too few runs, or if a seed diverged, since the other seeds would flatter it.
    """
    for scale in ("thesis", "laptop"):
        rows = scores[(scores.scale == scale) & (scores.problem == problem)]
        rows = rows.assign(explorer=explorer_names(rows))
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


def has_small_networks(scores: pd.DataFrame, problem: str, metric: str) -> bool:
    """Whether `final_scores` has to take the laptop scale's runs."""
    return final_scores(scores[scores.scale == "thesis"], problem, metric).empty


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def paragraph(*sentences: str) -> str:
    """Join the sentences, without those that are empty."""
    return " ".join(filter(None, sentences))


def in_a_list(names: Iterable[str]) -> str:
    *first, last = list(names) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def number(value: float, digits: int = 2) -> str:
    return f"{value:z,.{digits}f}".replace("-", "−")


def unsigned_interval(low: float, high: float, digits: int = 0) -> str:
    """The ends of an interval that excludes zero, for a sentence that says its sign in words."""
    return " to ".join(number(end, digits) for end in sorted([abs(low), abs(high)]))


def values_of(means: pd.Series, names: Iterable[str], digits: int, unit: str = "") -> str:
    """Such as "39% for random actions and 60% for our planner". It is empty if none has run."""
    found = [name for name in names if name in means]
    parts = [f"{number(means[name], digits)}{unit} for {in_sentence(name)}" for name in found]
    return in_a_list(parts)


def span(values: pd.Series, digits: int = 2, unit: str = "") -> str:
    """Such as "3 to 10", or one number if the two ends are printed alike."""
    ends = (number(end, digits) + unit for end in (values.min(), values.max()))
    return " to ".join(dict.fromkeys(ends))
