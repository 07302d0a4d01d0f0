"""Finds the values in a numeric column that would spoil a fit, and the remedy for each.

A feature's remedy is a part of its encoding rule, so a saved model applies it to new rows too.
"""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lapex.support.errors import LapexError
from lapex.user_data.encoding import Rule

FEWEST_DISTINCT, FEWEST_MEASURED = 6, 20
WILD_DISTANCE = 20
"""A wild value is this many interquartile ranges from the median of a column's distinct values."""
FAR_OUT = 3
"""A long tail is compressed from this many interquartile ranges beyond the quartiles."""
ISOLATION, COARSE_ISOLATION = 2, 20
"""An isolated value is this many times the others' range away from them. The second is for columns
of few values."""
SKEWED_ISOLATION = 6
"""The same for a column without negative values whose others reach thrice their median."""
FEWEST_ISOLATED, ISOLATED_SHARE = 3, 0.01
"""At most this many cells of a column can be isolated, or this share if that is more."""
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


def _where(column: pd.Series, values: Collection[float]) -> str:
    listed = ", ".join(f"{value:g}" for value in list(values)[:3])
    more = " and others" if len(values) > 3 else ""
    return (
        f"'{column.name}' holds {listed}{more} in {name_rows(column.index[column.isin(values)], 3)}"
    )


def fill_values(column: pd.Series, known: pd.Series | None = None) -> list[float]:
    """The column's lowest and highest values, if they are usual codes for a gap and stand apart.

    They are compared with its other values, or with the `known` ones of a training table.
    """
    distinct = np.unique(column.dropna())
    ends = np.unique([*distinct[:3], *distinct[-3:]]).tolist()
    codes = [v for v in ends if abs(v) >= LARGEST_REAL_VALUE or FILL_CODE.fullmatch(f"{v:.7g}")]
    others = distinct[~np.isin(distinct, codes)] if known is None else np.unique(known.dropna())
    if len(others) < 2:
        return []
    low, high = others[0], others[-1]

    def stands_apart(code: float) -> bool:
        is_far = 2 * max(low - code, code - high) > max(high - low, abs(code))
        if code < 0:
            return is_far or low >= 0
        is_price_list = len(others) < FEWEST_MEASURED and code < 5 * high  # such as 199, 399, 999
        return is_far and not is_price_list

    return list(filter(stands_apart, codes))


def _isolated_values(column: pd.Series, is_logged: bool) -> list[float]:
    """The values of the few cells that are far from all the others, as typing errors are."""
    distinct, counts = np.unique(column, return_counts=True)
    values = np.log(distinct) if is_logged else distinct
    order = np.argsort(-abs(values - np.median(values)))
    most_cells = max(
        min(FEWEST_ISOLATED, math.ceil(len(column) / 40)), ISOLATED_SHARE * len(column)
    )
    most_values = min(int((counts[order].cumsum() <= most_cells).sum()), len(values) - 2)
    # The range of the values that remain, after leaving out each number of the farthest ones.
    lows = np.minimum.accumulate(values[order][::-1])[::-1]
    highs = np.maximum.accumulate(values[order][::-1])[::-1]
    for count in range(most_values, 0, -1):
        low, high, farthest = lows[count], highs[count], values[order[:count]]
        factor = ISOLATION if len(values) - count >= FEWEST_DISTINCT else COARSE_ISOLATION
        if not is_logged and low >= 0 and high > 3 * np.median(values):
            factor = max(factor, SKEWED_ISOLATION)
        if np.maximum(low - farthest, farthest - high).min() > factor * (high - low):
            return distinct[order[:count]].tolist()
    return []


def _wild_values(column: pd.Series, is_logged: bool) -> list[float]:
    """The values that are far from the middle ones, starting with the farthest."""
    distinct = np.unique(column)
    if len(distinct) < FEWEST_DISTINCT:
        return []
    values = np.log(distinct) if is_logged else distinct
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75], method="nearest")
    distances = abs(values - middle)
    is_wild = distances > WILD_DISTANCE * (high - low)
    return distinct[is_wild][np.argsort(-distances[is_wild])].tolist()


def _is_wide(column: pd.Series) -> bool:
    """Whether a column spans orders of magnitude, with most values near its lower end."""
    low, middle, high = column.quantile([0.05, 0.5, 0.95])
    is_skewed = high >= WIDE_RATIO * low and high >= np.sqrt(WIDE_RATIO) * middle
    return bool(column.min() > 0 and is_skewed)


def _has_log_normal_tail(column: pd.Series) -> bool:
    """Whether a skewed, positive column has wild values that its logarithm doesn't."""
    if column.min() <= 0 or column.quantile(0.95) < 3 * column.median():
        return False
    return bool(_wild_values(column, False)) and not _isolated_values(column, True)


def spike(target: pd.Series) -> str | None:
    """Describe the value that fills much of a target, if there is one."""
    shares = target.value_counts(normalize=True)
    if len(shares) < FEWEST_DISTINCT or shares.iloc[0] < max(COMMON_SHARE, 3 * shares.iloc[1]):
        return None
    return (
        f"{_where(target, shares.index[:1])}, which is {shares.iloc[0]:.0%} of the rows. Gaussian "
        "noise describes that badly, so the intervals and the NLL would mislead. Classify whether "
        f"it is {shares.index[0]:g}, and model the other rows alone."
    )


@dataclass
class Remedies:
    """What is done about one table's awkward values. Rows are named by their index."""

    logged: list[str]
    """The columns that log= names, and the targets that span orders of magnitude."""
    as_is: Collection[str] = ()
    """The columns that get no remedy."""
    rules: dict[str, Rule] = field(default_factory=dict)
    """For each feature that needs a remedy, that part of its encoding rule."""
    notes: list[str] = field(default_factory=list)

    def _examined(self, table: pd.DataFrame) -> list[pd.Series]:
        return [
            column.dropna().astype(np.float64)
            for name, column in table.items()
            if column.dtype.kind in "iuf" and name not in self.as_is and column.count() > 2
        ]

    def _note(self, column: pd.Series, text: str) -> None:
        self.notes.append(f"{text} Name '{column.name}' in as_is= to decline that.")

    def _is_logged(self, column: pd.Series) -> bool:
        """A column in log= that has no logarithm is refused later."""
        return column.name in self.logged and column.min() > 0

    def target_gaps(self, targets: pd.DataFrame) -> pd.Series:
        """Which rows have a fill value in a target."""
        is_gap = pd.Series(False, targets.index)
        for column in self._examined(targets):
            if codes := fill_values(column):
                is_gap[column.index[column.isin(codes)]] = True
                self._note(
                    column, f"{_where(column, codes)}, a code for a gap, so those are left out."
                )
        return is_gap

    def examine_targets(self, targets: pd.DataFrame) -> None:
        """Log a wide target. A wild one is refused, since only its owner knows if it is true."""
        for column in self._examined(targets):
            name = str(column.name)
            if name not in self.logged and (_is_wide(column) or _has_log_normal_tail(column)):
                self.logged.append(name)
                self._note(
                    column, f"'{name}' spans orders of magnitude, so its logarithm is modelled."
                )
            if wild := _wild_values(column, self._is_logged(column)):
                low, high = np.quantile(column.unique(), [0.25, 0.75], method="nearest")
                may_log = column.min() > 0 and name not in self.logged
                raise LapexError(
                    f"the target {_where(column, wild)}, while half of its values lie between "
                    f"{low:g} and {high:g}. That would spoil the fit. Correct or remove it, or "
                    "keep "
                    f"it with as_is={name}{f' or log={name}' if may_log else ''}."
                )

    def examine_features(self, features: pd.DataFrame) -> None:
        for column in self._examined(features):
            if rule := self._rule_for(column):
                self.rules[str(column.name)] = rule

    def _rule_for(self, column: pd.Series) -> Rule:
        name, rule = column.name, Rule()
        if codes := fill_values(column):
            self._note(column, f"{_where(column, codes)}, which is a code and counts as a gap.")
            column = column[~column.isin(codes)]
        is_wide = name not in self.logged and _is_wide(column)
        if isolated := _isolated_values(column, is_wide or self._is_logged(column)):
            self._note(
                column,
                f"{_where(column, isolated)}, which is far from the rest and counts as a gap.",
            )
            column = column[~column.isin(isolated)]
        if codes or isolated:
            rule["gap_values"] = codes + isolated
        if is_wide:
            rule["log_from"] = float(column.min())
            self._note(
                column, f"'{name}' spans orders of magnitude, so its logarithm is the input."
            )
        elif name not in self.logged and (wild := _wild_values(column, is_logged=False)):
            low, high = np.quantile(column.unique(), [0.25, 0.75], method="nearest").tolist()
            rule["linear_range"] = [low - FAR_OUT * (high - low), high + FAR_OUT * (high - low)]
            self._note(column, f"{_where(column, wild)}, so its long tail is compressed.")
        return rule
