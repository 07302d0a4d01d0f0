"""Looks for signs that a table's rows aren't independent, so that random splits would flatter."""

import re

import numpy as np
import pandas as pd

from lapex.user_data import encoding
from lapex.user_data.columns import IDENTIFIER
from lapex.user_data.roles import FILE_ORDER

GROUP_NAME = re.compile(
    r"(?i)(.*[\W_])?(patient|subject|participant|person|user|customer|site|group|cluster|batch|"
    r"school|household|hospital|session|device|station)([\W_]?(name|code|id|no|nr))?"
)
TIME_NAME = re.compile(r"(?i)(.*[\W_])?(t|time|timestamp|date|year|month|week|day|hour|step)")
FEWEST_GROUPS = 5
SHARED_VARIANCE = 0.8
"""In a group, rows are alike: the groups explain this share of a typical feature's variance."""
SERIAL_CORRELATION = 0.5
EXAMINED_ROWS, EXAMINED_FEATURES = 20_000, 30


def _group_evidence(column: pd.Series, others: pd.DataFrame) -> str | None:
    """Say why the column looks like a group, or return None."""
    rows, count = len(column), column.nunique()
    is_whole = column.dtype.kind in "iuf" and (column.dropna() % 1 == 0).all()
    if not (FEWEST_GROUPS <= count <= rows / 1.5 and (is_whole or encoding.is_text(column))):
        return None
    if GROUP_NAME.fullmatch(str(column.name)) or IDENTIFIER.fullmatch(str(column.name)):
        return "its name suggests one"
    within = (others - others.groupby(column, dropna=False).transform("mean")).pow(2).sum()
    explained = 1 - within / (others.count() - count) / others.var()
    if count >= 2 * FEWEST_GROUPS and len(explained) > 1 and explained.median() > SHARED_VARIANCE:
        return "rows with the same value are alike"
    is_sorted = column.is_monotonic_increasing or column.is_monotonic_decreasing
    if count >= 2 * FEWEST_GROUPS and (column != column.shift()).sum() == count and not is_sorted:
        return "rows with the same value stand together"
    return None


def _group_advice(columns: pd.DataFrame) -> str | None:
    numeric = columns.select_dtypes("number").iloc[:, :EXAMINED_FEATURES]
    reasons = {
        name: reason
        for name, column in columns.items()
        if (reason := _group_evidence(column, numeric.drop(columns=name, errors="ignore")))
    }
    if not reasons:
        return None
    name = next((name for name in reasons if "name" in reasons[name]), next(iter(reasons)))
    return (
        f"'{name}' looks like a group: its values repeat, and {reasons[name]}. If you will predict "
        f"for new groups, random splits flatter every method. Then pass groups={name}."
    )


def _follows_earlier_rows(target: pd.Series) -> bool:
    if target.dtype.kind != "f" or target.is_monotonic_increasing or target.is_monotonic_decreasing:
        return False
    return target.rank().autocorr() > max(SERIAL_CORRELATION, 4 / np.sqrt(len(target)))


def _time_advice(columns: pd.DataFrame, targets: pd.DataFrame, has_groups: bool) -> str | None:
    remedy = "If you will predict the future, random splits flatter every method. Then pass time="
    for name, column in columns.items():
        times = column.dropna()
        is_time = times.dtype.kind == "M" or TIME_NAME.fullmatch(str(name))
        is_ordered = times.is_monotonic_increasing or times.is_monotonic_decreasing
        if encoding.is_text(times):  # time=row needs the earliest row first
            is_ordered = times.is_monotonic_increasing
        if is_time and is_ordered and times.nunique() >= FEWEST_GROUPS:
            key = FILE_ORDER if encoding.is_text(times) else name
            return f"The rows are in the order of '{name}'. {remedy}{key}."
    for name, target in targets.items():
        if not has_groups and _follows_earlier_rows(target):
            return f"'{name}' changes little from row to row, as in time. {remedy}{FILE_ORDER}."
    return None


def advice(columns: pd.DataFrame, targets: pd.DataFrame) -> list[str]:
    """`columns` holds all but the targets, since an identifier that is left out still counts."""
    columns, targets = columns.iloc[:EXAMINED_ROWS], targets.iloc[:EXAMINED_ROWS]
    of_groups = _group_advice(columns)
    return list(filter(None, [of_groups, _time_advice(columns, targets, bool(of_groups))]))
