"""Finds values that a network with Gaussian noise handles badly, and says where they are."""

import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager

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
"""One value that fills this share of a target, and thrice the next one's, is a spike."""


def name_rows(index: pd.Index, most: int = 10) -> str:
    shown = ", ".join(map(str, index[:most]))
    more = f" and {len(index) - most:,} more" if len(index) > most else ""
    return f"rows {shown}{more}" if len(index) > 1 else f"row {shown}"


def _fill_value(distinct: np.ndarray) -> float | None:
    """The lowest or the highest value, if it is a usual code for a gap and stands apart."""
    for value, nearest, farthest in (distinct[[0, 1, -1]], distinct[[-1, -2, 0]]):
        is_code = abs(value) >= LARGEST_REAL_VALUE or FILL_CODE.fullmatch(f"{value:.12g}")
        if is_code and 2 * abs(value - nearest) > max(abs(farthest - nearest), abs(value)):
            return value
    return None


def _wild_values(distinct: np.ndarray, is_logged: bool) -> np.ndarray:
    """The values that are far from the others, from the nearest to the farthest."""
    values = np.log(distinct) if is_logged else distinct
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75], method="nearest")
    distances = abs(values - middle)
    is_wild = (distances > WILD_DISTANCE * (high - low)) & (len(distinct) >= FEWEST_DISTINCT)
    return distinct[is_wild][distances[is_wild].argsort()]


def _is_wide(column: pd.Series) -> bool:
    """Whether a column spans orders of magnitude, with most values near its lower end."""
    low, middle, high = column.quantile([0.05, 0.5, 0.95])
    return column.min() > 0 and high >= WIDE_RATIO * low and high >= np.sqrt(WIDE_RATIO) * middle


def _notices(column: pd.Series, is_target: bool, is_logged: bool) -> Iterator[str]:
    name, distinct = f"Column '{column.name}'", np.unique(column)
    if len(distinct) < 3:
        return

    def where(value: float) -> str:
        return f"{value:g} in {name_rows(column.index[column == value], 3)}"

    wild = _wild_values(distinct, is_logged)
    if (fill := _fill_value(distinct)) is not None:
        yield (
            f"{name} holds {where(fill)}, which looks like a code for a missing value. It is used "
            "as a number. If it is such a code, empty those cells."
        )
    elif not is_logged and _is_wide(column) and (is_target or len(wild)):
        yield (
            f"{name} spans orders of magnitude, from {where(distinct[0])} to "
            f"{where(distinct[-1])}. Its logarithm may be easier to model: log={column.name}."
        )
    elif len(wild):
        low, high = np.quantile(distinct, [0.25, 0.75], method="nearest")
        others = f" Other values that are far out: {len(wild) - 1:,}." if len(wild) > 1 else ""
        yield (
            f"{name} holds {where(wild[-1])}, while half of its values lie between {low:g} and "
            f"{high:g}. One such cell can spoil a fit, so check it.{others}"
        )
    if not is_target or len(distinct) < FEWEST_DISTINCT:
        return
    (commonest, share), (_, next_share) = column.value_counts(normalize=True).iloc[:2].items()
    if share >= max(COMMON_SHARE, 3 * next_share):
        yield (
            f"{name} is {where(commonest)}, which is {share:.0%} of the rows. Gaussian noise "
            "describes that badly, so don't trust the intervals or the NLL. Consider classifying "
            f"whether it is {commonest:g}, and modelling the other rows alone."
        )


def notices(features: pd.DataFrame, targets: pd.DataFrame, logged: Collection[str]) -> list[str]:
    """Describe the awkward values of the numeric columns. Rows are named by their index."""
    return [
        notice
        for table, is_target in ((features, False), (targets, True))
        for _, column in table.items()
        if column.dtype.kind in "iuf"
        for notice in _notices(column.dropna().astype(np.float64), is_target, column.name in logged)
    ]


@contextmanager
def no_column_advice() -> Iterator[None]:
    """Hide the warnings that carry these notices. A study of built-in data can't act on them."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Column ")
        yield
