"""Encodes a data frame's text, dates and missing values by rules learned from training rows."""

import warnings
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from lapex.support.errors import LapexError
from lapex.user_data.logarithms import logarithm

MOST_LEVELS, FEWEST_ROWS_PER_LEVEL = 50, 3

Rule = dict[str, Any]
"""A column's `levels` if text. If numeric, the `fill` for gaps and whether to `mark` them.

A numeric column with `log` is replaced by its logarithm, before its gaps are filled.
"""


def is_text(column: pd.Series) -> bool:
    """Whether a column is categorical. A mostly numeric one isn't, so its typos are errors."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    if _with_time_type(column).dtype.kind != "O":
        return False
    return 2 * pd.to_numeric(column, errors="coerce").count() < column.count()


def _with_time_type(column: pd.Series) -> pd.Series:
    """Give Python's dates and durations, and pandas's periods, the type of pandas's own."""
    kind = pd.api.types.infer_dtype(column) if column.dtype.kind == "O" else ""
    if kind in ("date", "datetime"):
        return pd.to_datetime(column, utc=True)
    if kind == "period":
        return pd.Series(pd.PeriodIndex(column).to_timestamp(), column.index, name=column.name)
    return pd.to_timedelta(column) if kind == "timedelta" else column


def as_labels(column: pd.Series, levels: Collection[str] = ()) -> pd.Series:
    """Each cell as text. A gap among whole codes turns 1 into 1.0, which is still that level."""
    labels = column.astype("str").fillna("")
    other_spellings = {f"{level}.0": level for level in levels}
    other_spellings |= {level.removesuffix(".0"): level for level in levels}
    return labels.where(labels.isin(levels), labels.replace(other_spellings))


def as_numbers(column: pd.Series) -> pd.Series:
    """Dates and durations are counted in days. A column of other objects is left as it is."""
    column = _with_time_type(column)
    if column.dtype.kind == "m":
        return column / pd.Timedelta(days=1)
    if column.dtype.kind == "M":
        epoch = pd.Timestamp(0, unit="s", tz=column.dt.tz).as_unit("s")
        return (column - epoch) / pd.Timedelta(days=1)
    return column.astype("float64") if column.dtype.kind in "biuf" else column


def learn(table: pd.DataFrame, fill_gaps: bool, logged: Collection[str] = ()) -> list[Rule]:
    rules: list[Rule] = []
    for name, column in table.items():
        if is_logged := str(name) in logged:
            column = logarithm(column)
        if is_text(column):
            counts = as_labels(column).value_counts(sort=False)
            counts = counts.sort_values(ascending=False, kind="stable")
            common = max(1, (counts >= FEWEST_ROWS_PER_LEVEL).sum())
            rules.append({"levels": list(counts.index[: min(common, MOST_LEVELS)])})
        elif fill_gaps:
            median = pd.to_numeric(as_numbers(column), errors="coerce").median()
            rules.append({"fill": float(np.nan_to_num(median)), "mark": bool(column.isna().any())})
        else:
            rules.append({"fill": None, "mark": False})
        if is_logged:
            rules[-1]["log"] = True
    return rules


def apply(table: pd.DataFrame, rules: list[Rule]) -> pd.DataFrame:
    """Encode the table. A rare or new text value gets 0 in all of its column's one-hot inputs."""
    inputs = []
    for (name, column), rule in zip(table.items(), rules, strict=True):
        if "levels" in rule:
            labels = as_labels(column, rule["levels"])
            inputs += [(labels == level).rename(f"{name}: {level}") for level in rule["levels"]]
            continue
        numbers = logarithm(column) if rule.get("log") else as_numbers(column)
        inputs.append(numbers if rule["fill"] is None else numbers.fillna(rule["fill"]))
        if rule["mark"]:
            inputs.append(numbers.isna().rename(f"{name}: gap"))
    return pd.concat([c.astype("float64") if c.dtype == bool else c for c in inputs], axis=1)


def rules_for(x: Any, fill_gaps: bool, logged: Collection[str] = ()) -> list[Rule] | None:
    """Learn the encoding rules of x, or return None if x needs no encoding."""
    has_text = isinstance(x, pd.DataFrame) and any(dtype.kind not in "biuf" for dtype in x.dtypes)
    return learn(pd.DataFrame(x), fill_gaps, logged) if has_text or fill_gaps or logged else None


def encode(x: Any, rules: list[Rule] | None, warn: bool = False) -> Any:
    if not rules:
        return x
    table = pd.DataFrame(x)
    if table.shape[1] != len(rules):
        raise LapexError(
            f"x has {table.shape[1]} columns, and the model was fitted on {len(rules)}."
        )
    for (name, column), rule in zip(table.items(), rules, strict=True):
        levels = rule.get("levels") if warn else None
        if levels and (others := set(as_labels(column, levels)) - set(levels)):
            message = f"'{name}' has values that were rare or absent in training, such as "
            message += f"'{min(others)}'. They are encoded as none of the known values."
            warnings.warn(message, stacklevel=4)
    return apply(table, rules)
