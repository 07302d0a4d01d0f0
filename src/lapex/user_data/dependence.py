"""Finds groups of rows, and rows in time. Random splits of either would flatter every method."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from lapex.support.errors import LapexError
from lapex.user_data import encoding

CODE = r"[\W_]?(name|code|id|no|nr|number)"
PERSON = "(patient|subject|participant|person|user|customer|household)"
PLACE = "(site|cluster|batch|school|hospital|session|device|station)"
INDIVIDUAL = re.compile(rf"(?i){PERSON}|(.*[\W_])?{PERSON}{CODE}|id|uuid")
"""The name of a column that is a group, if it has many values and they repeat."""
MAYBE_GROUP = re.compile(
    rf"(?i:{PLACE}|group({CODE})?|(.*[\W_])?{PLACE}{CODE}|.*[\W_](id|uuid))|.*[a-z]I[dD]"
)
"""The name of a column that may be a group, or may be an ordinary category."""
CALENDAR = re.compile(r"(?i)year|ds|(.*[\W_])?(timestamp|date([\W_]?time)?)|(created|recorded)_at")
ELAPSED = re.compile(r"(?i)t|time|quarter|month|week|day|hour|period|epoch|(time[\W_]?)?step")
"""The name of a column that may be the time of a row, or may be a duration that is a feature."""
FEWEST_GROUPS, FEWEST_SERIES_ROWS = 5, 20
SHARED_VARIANCE = 0.8
"""In a group, rows are alike: the groups explain this share of a typical feature's variance."""
LEAST_CORRELATION, SERIES_CORRELATION = 0.2, 0.85
"""How a target must follow its last value: in the order of a time column, and in the file's.

The second is high, since tables that aren't series are often listed by place or by kind.
"""
NOTED_CORRELATION = 0.5
DRIFT_ROWS, LEAST_DRIFT = 5, 2
"""Over five rows, a series changes with over twice the variance that it does over one. A table that
is listed in blocks doesn't."""
EXAMINED_ROWS, EXAMINED_FEATURES = 20_000, 30


class Finding(NamedTuple):
    column: str | None
    """None stands for the order of the rows."""
    evidence: str
    is_certain: bool


def _group_finding(column: pd.Series, others: pd.DataFrame) -> Finding | None:
    name, rows, count = str(column.name), len(column), column.nunique()
    is_whole = column.dtype.kind in "iuf" and (column.dropna().astype(float) % 1 == 0).all()
    is_individual = bool(INDIVIDUAL.fullmatch(name))
    most = 0.9 * rows if is_individual else rows / 1.5
    if not (FEWEST_GROUPS <= count <= most and (is_whole or encoding.is_text(column))):
        return None
    opening = f"'{name}' looks like a group: its values repeat, and"
    has_many = count >= 2 * FEWEST_GROUPS
    if is_individual and has_many:
        return Finding(name, f"{opening} its name suggests one.", True)
    if has_many and others.shape[1] > 1:
        within = (others - others.groupby(column, dropna=False).transform("mean")).pow(2).sum()
        explained = 1 - within / (others.count() - count) / others.var()
        if explained.median() > SHARED_VARIANCE and _are_copies_within(column, others):
            return Finding(name, f"{opening} rows with the same value are alike.", True)
    if is_individual or MAYBE_GROUP.fullmatch(name):
        return Finding(name, f"{opening} its name may mean one.", False)
    is_sorted = column.is_monotonic_increasing or column.is_monotonic_decreasing
    if has_many and (column != column.shift()).sum() == count and not is_sorted:
        return Finding(name, f"{opening} rows with the same value stand together.", False)
    return None


def _are_copies_within(column: pd.Series, others: pd.DataFrame) -> bool:
    """Whether rows are alike because they share a label, and not just a measured quantity.

    With a quantity such as an age, the rows of the next value are nearly as alike.
    """
    if encoding.is_text(column):
        return True
    means = others.groupby(column).mean()
    between_neighbours = means.diff().pow(2).mean() / (2 * others.var())
    return bool(between_neighbours.median() > 0.5)


def find_groups(columns: pd.DataFrame) -> Finding | None:
    """The surest column of groups. `columns` may hold an identifier that isn't an input."""
    columns = columns.iloc[:EXAMINED_ROWS]
    numeric = columns.select_dtypes("number").iloc[:, :EXAMINED_FEATURES].astype(float)
    findings = [
        _group_finding(column, numeric.drop(columns=name, errors="ignore"))
        for name, column in columns.items()
    ]

    def sureness(finding: Finding) -> tuple[bool, bool]:
        return finding.is_certain, bool(INDIVIDUAL.fullmatch(str(finding.column)))

    return max(filter(None, findings), key=sureness, default=None)


def _is_sorted(column: pd.Series) -> bool:
    values = column.dropna()
    if values.nunique() < 2:
        return False
    if encoding.is_text(values):
        return bool((values != values.shift()).sum() == values.nunique())
    return values.is_monotonic_increasing or values.is_monotonic_decreasing


def _serial_correlation(values: pd.DataFrame) -> float:
    """The highest rank correlation of a column with its own value in the row before."""
    varying = [
        column for _, column in values.items() if column[1:].nunique() > 1 < column[:-1].nunique()
    ]
    return max((column.rank().autocorr() for column in varying), default=0.0)


def _follows(times: pd.Series, outcomes: pd.DataFrame) -> bool:
    """Whether the targets at one time say something about those at the next."""
    means = outcomes.groupby(times.to_numpy()).mean()
    by_chance = min(0.8, 3 / np.sqrt(len(means)))
    return _serial_correlation(means) > max(LEAST_CORRELATION, by_chance)


def _time_finding(column: pd.Series, outcomes: pd.DataFrame) -> Finding | None:
    name, is_text = str(column.name), encoding.is_text(column)
    is_date = encoding.with_time_type(column).dtype.kind == "M"
    is_calendar = is_date or bool(CALENDAR.fullmatch(name))
    if not (is_calendar or ELAPSED.fullmatch(name)) or column.nunique() < FEWEST_GROUPS:
        return None
    if is_text:  # only the file's order can be used
        numbers = pd.Series(pd.factorize(column)[0])
        is_series = numbers.is_monotonic_increasing and _follows(numbers, outcomes)
        evidence = f"The rows are in the order of '{name}', and the target follows them."
        return Finding(None, evidence, is_calendar) if is_series else None
    times = encoding.as_numbers(column)
    if times.dtype.kind != "f":
        return None
    # In a panel, time runs forward within each of several long blocks of rows.
    steps = times.diff().dropna()
    is_ordered = min((steps < 0).mean(), (steps > 0).mean()) < 0.1
    if not ((is_ordered or is_date) and _follows(times, outcomes)):
        return None
    evidence = f"The target changes little from one '{name}' to the next."
    if not is_calendar and (steps < 0).any() and (steps > 0).any():  # it repeats, as months do
        return Finding(None, evidence, False)
    return Finding(name, evidence, is_calendar and is_ordered)


def find_time(
    columns: pd.DataFrame, features: pd.DataFrame, targets: pd.DataFrame
) -> Finding | None:
    """A column of times on which the targets depend, or else a series in the rows' own order.

    `features` are those of the `columns` that may be inputs. A table sorted by one is no series.
    """
    is_numeric = all(dtype.kind == "f" for dtype in targets.dtypes)
    outcomes = targets if is_numeric else pd.get_dummies(targets.astype("category"), dtype=float)
    findings = [_time_finding(column, outcomes) for _, column in columns.items()]
    if found := max(filter(None, findings), key=lambda finding: finding.is_certain, default=None):
        return found
    finely_sorted = (
        c.nunique() >= 2 * FEWEST_GROUPS and _is_sorted(c) for _, c in features.items()
    )
    if _drifts(targets) and not any(finely_sorted):
        return Finding(
            None, "The target changes little from row to row, as in a time series.", True
        )
    return None


def _correlation_in_file_order(targets: pd.DataFrame) -> float:
    """How a numeric target follows the row before it. It is 0 if the table is sorted by one."""
    is_numeric = all(dtype.kind == "f" for dtype in targets.dtypes)
    if len(targets) < FEWEST_SERIES_ROWS or not is_numeric:
        return 0
    is_sorted = any(_is_sorted(column) for _, column in targets.items())
    return 0 if is_sorted else _serial_correlation(targets)


def _drifts(targets: pd.DataFrame) -> bool:
    if _correlation_in_file_order(targets) <= SERIES_CORRELATION:
        return False
    ranks = targets.rank()
    return bool((ranks.diff(DRIFT_ROWS).var() > LEAST_DRIFT * ranks.diff().var()).any())


def has_similar_neighbours(features: pd.DataFrame, targets: pd.DataFrame) -> bool:
    """Whether the rows' order says something about the targets, which no sorting explains."""
    if _correlation_in_file_order(targets) < NOTED_CORRELATION:
        return False
    return _drifts(targets) or not any(_is_sorted(column) for _, column in features.items())


def refusal(finding: Finding, accepting: str, declining: str) -> LapexError:
    return LapexError(
        f"{finding.evidence} If you will predict for new ones, random splits flatter every "
        f"method. Pass {accepting} to hold them out, or {declining} for random splits."
    )
