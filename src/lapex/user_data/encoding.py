"""Encodes a data frame's text, dates and missing values by rules learned from training rows."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from lapex.errors import LapexError

MOST_LEVELS, FEWEST_ROWS_PER_LEVEL = 50, 3

Rule = dict[str, Any]
"""A column's `levels` if text. If numeric, the `fill` for gaps and whether to `mark` them."""


def is_text(column: pd.Series) -> bool:
    """Whether a column is categorical. A mostly numeric one isn't, so its typos are errors."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    if column.dtype.kind != "O":
        return False
    return 2 * pd.to_numeric(column, errors="coerce").count() < column.count()


def _labels(column: pd.Series) -> pd.Series:
    return column.astype("str").fillna("")


def _numbers(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "M":
        epoch = pd.Timestamp(0, unit="s", tz=column.dt.tz).as_unit("s")
        return (column - epoch) / pd.Timedelta(days=1)
    return column.astype("float64") if column.dtype.kind in "biuf" else column


def learn(table: pd.DataFrame, fill_gaps: bool) -> list[Rule]:
    rules: list[Rule] = []
    for _, column in table.items():
        if is_text(column):
            counts = _labels(column).value_counts(sort=False)
            counts = counts.sort_values(ascending=False, kind="stable")
            common = max(1, (counts >= FEWEST_ROWS_PER_LEVEL).sum())
            rules.append({"levels": list(counts.index[: min(common, MOST_LEVELS)])})
        elif fill_gaps:
            median = pd.to_numeric(_numbers(column), errors="coerce").median()
            rules.append({"fill": float(np.nan_to_num(median)), "mark": bool(column.isna().any())})
        else:
            rules.append({"fill": None, "mark": False})
    return rules


def apply(table: pd.DataFrame, rules: list[Rule]) -> pd.DataFrame:
    """Encode the table. A rare or new text value gets 0 in all of its column's one-hot inputs."""
    inputs = []
    for (name, column), rule in zip(table.items(), rules, strict=True):
        if "levels" in rule:
            labels = _labels(column)
            inputs += [(labels == level).rename(f"{name}: {level}") for level in rule["levels"]]
            continue
        numbers = _numbers(column)
        inputs.append(numbers if rule["fill"] is None else numbers.fillna(rule["fill"]))
        if rule["mark"]:
            inputs.append(numbers.isna().rename(f"{name}: gap"))
    return pd.concat([c.astype("float64") if c.dtype == bool else c for c in inputs], axis=1)


def rules_for(x: Any, fill_gaps: bool) -> list[Rule] | None:
    """Learn the encoding rules of x, or return None if x needs no encoding."""
    has_text = isinstance(x, pd.DataFrame) and any(dtype.kind not in "biuf" for dtype in x.dtypes)
    return learn(pd.DataFrame(x), fill_gaps) if has_text or fill_gaps else None


def encode(x: Any, rules: list[Rule] | None, warn: bool = False) -> Any:
    if not rules:
        return x
    table = pd.DataFrame(x)
    if table.shape[1] != len(rules):
        raise LapexError(
            f"x has {table.shape[1]} columns, and the model was fitted on {len(rules)}."
        )
    for (name, column), rule in zip(table.items(), rules, strict=True):
        if warn and "levels" in rule and (others := set(_labels(column)) - set(rule["levels"])):
            message = f"'{name}' has values that were rare or absent in training, such as "
            message += f"'{min(others)}'. They are encoded as none of the known values."
            warnings.warn(message, stacklevel=4)
    return apply(table, rules)
