"""Finds values that a network with Gaussian noise handles badly, and says where they are."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

FEWEST_DISTINCT = 6
WILD_DISTANCE = 20
"""A wild value is this many interquartile ranges from the median of a column's distinct values."""
FILL_CODE = re.compile(r"-99+(\.9+)?|999+(\.9+)?")
LARGEST_REAL_VALUE = 1e30
WIDE_RATIO = 100
"""A wide column's 95th percentile is this many times its 5th."""
COMMON_SHARE = 0.3
"""One value that fills this share of a target is a spike in its distribution."""


def name_rows(index: pd.Index, most: int = 10) -> str:
    shown = ", ".join(map(str, index[:most]))
    more = f" and {len(index) - most:,} more" * (len(index) > most)
    return f"row{'s' * (len(index) > 1)} {shown}{more}"


def _fill_value(distinct: np.ndarray, spread: float) -> float | None:
    """The lowest or the highest value, if it is a usual code for a gap and stands apart."""
    for value, nearest in (distinct[:2], distinct[:-3:-1]):
        is_code = abs(value) >= LARGEST_REAL_VALUE or FILL_CODE.fullmatch(f"{value:.12g}")
        if is_code and abs(value - nearest) > max(spread, abs(value) / 2):
            return value
    return None


def _is_wide(column: pd.Series) -> bool:
    """Whether a column spans orders of magnitude, with most values near its lower end."""
    low, middle, high = column.quantile([0.05, 0.5, 0.95])
    return column.min() > 0 and high >= WIDE_RATIO * low and high >= np.sqrt(WIDE_RATIO) * middle


def _notices(column: pd.Series, is_target: bool) -> Iterator[str]:
    name, distinct = f"Column '{column.name}'", np.unique(column)
    if len(distinct) < FEWEST_DISTINCT:
        return

    def where(value: float) -> str:
        return f"{value:g} in {name_rows(column.index[column == value], 3)}"

    low, middle, high = np.quantile(distinct, [0.25, 0.5, 0.75], method="nearest")
    wild = distinct[abs(distinct - middle) > WILD_DISTANCE * (high - low)]
    if (fill := _fill_value(distinct, high - low)) is not None:
        yield (
            f"{name} holds {where(fill)}, which looks like a code for a missing value. It is used "
            "as a number. If it is such a code, empty those cells."
        )
    elif _is_wide(column) and (is_target or len(wild)):
        yield (
            f"{name} spans orders of magnitude, from {where(distinct[0])} to "
            f"{where(distinct[-1])}. Its logarithm may be easier to model: log={column.name}."
        )
    elif len(wild):
        farthest = wild[abs(wild - middle).argmax()]
        others = f" Other values that are far out: {len(wild) - 1:,}." * (len(wild) > 1)
        yield (
            f"{name} holds {where(farthest)}, while half of its values lie between {low:g} and "
            f"{high:g}. One such cell can spoil a fit, so check it.{others}"
        )
    commonest = column.mode().iloc[0]
    share = (column == commonest).mean()
    if is_target and share >= COMMON_SHARE and len(distinct) > 2 * FEWEST_DISTINCT:
        yield (
            f"{name} is {where(commonest)}, which is {share:.0%} of the rows. Gaussian noise "
            "describes that badly, so don't trust the intervals or the NLL. Consider classifying "
            f"whether it is {commonest:g}, and modelling the other rows alone."
        )


def notices(features: pd.DataFrame, targets: pd.DataFrame) -> list[str]:
    """Describe the awkward values of the numeric columns. Rows are named by their index."""
    return [
        notice
        for table, is_target in ((features, False), (targets, True))
        for _, column in table.items()
        if column.dtype.kind in "iuf"
        for notice in _notices(column.dropna().astype(np.float64), is_target)
    ]
