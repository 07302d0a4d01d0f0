"""Encodes a data frame's text, dates and missing values by rules learned from training rows."""

import warnings
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

from lapex.support.errors import LapexError
from lapex.user_data.logarithms import logarithm

MOST_LEVELS, FEWEST_ROWS_PER_LEVEL = 50, 3
TAIL_SCALE = 0.03
"""A compressed tail grows by this share of the linear range for each factor of e."""

Rule = dict[str, Any]
"""A column's `levels` if text. If numeric, the `fill` for gaps and whether to `mark` them.

A numeric column with `log` is replaced by its logarithm, before its gaps are filled.
`lapex.user_data.awkward_values` may add these:

- `gap_values`: the numbers that count as gaps.
- `log_from`: the column is logged from this value up, and continues below it as a straight line.
- `linear_range`: the column grows only logarithmically outside this range.
"""


def is_text(column: pd.Series) -> bool:
    """Whether a column is categorical. A mostly numeric one isn't, so its typos are errors."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    if with_time_type(column).dtype.kind != "O":
        return False
    return 2 * pd.to_numeric(column, errors="coerce").count() < column.count()


def with_time_type(column: pd.Series) -> pd.Series:
    """Give Python's dates and durations, and pandas's periods, the type of pandas's own."""
    if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind in "mM":
        values = pyarrow.array(column).to_pandas(date_as_object=False)
        return values.set_axis(column.index).rename(column.name)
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
    column = with_time_type(column)
    if column.dtype.kind == "m":
        return column / pd.Timedelta(days=1)
    if column.dtype.kind == "M":
        epoch = pd.Timestamp(0, unit="s", tz=column.dt.tz).as_unit("s")
        return (column - epoch) / pd.Timedelta(days=1)
    return column.astype("float64") if column.dtype.kind in "biuf" else column


def with_gaps(column: pd.Series, rule: Rule) -> pd.Series:
    """Empty the cells that the rule counts as gaps."""
    return column.mask(column.isin(rule["gap_values"])) if "gap_values" in rule else column


def _as_input(column: pd.Series, rule: Rule) -> pd.Series:
    """A numeric column after the rule's remedies and logarithm, and before its gaps are filled."""
    column = with_gaps(column, rule)
    numbers = logarithm(column) if rule.get("log") else as_numbers(column)
    if numbers.dtype.kind != "f":  # it holds a cell that isn't a number, which is refused later
        return numbers
    if least := rule.get("log_from"):
        return np.log(numbers.clip(lower=least)) + (numbers.clip(upper=least) - least) / least
    if "linear_range" in rule:
        low, high = rule["linear_range"]
        inside, scale = numbers.clip(low, high), TAIL_SCALE * (high - low)
        return inside + np.sign(numbers - inside) * scale * np.log1p(abs(numbers - inside) / scale)
    return numbers


def learn(
    table: pd.DataFrame,
    fill_gaps: bool,
    logged: Collection[str] = (),
    remedies: Mapping[str, Rule] | None = None,
) -> list[Rule]:
    rules: list[Rule] = []
    for name, column in table.items():
        rule = dict((remedies or {}).get(str(name), {}))
        if str(name) in logged:
            rule["log"] = True
        if not rule and is_text(column):
            counts = as_labels(column).value_counts(sort=False)
            counts = counts.sort_values(ascending=False, kind="stable")
            common = max(1, (counts >= FEWEST_ROWS_PER_LEVEL).sum())
            rules.append({"levels": list(counts.index[: min(common, MOST_LEVELS)])})
            continue
        numbers = _as_input(column, rule)
        if fill_gaps or "gap_values" in rule:
            median = pd.to_numeric(numbers, errors="coerce").median()
            rule |= {"fill": float(np.nan_to_num(median)), "mark": bool(numbers.isna().any())}
        rules.append({"fill": None, "mark": False} | rule)
    return rules


def apply(table: pd.DataFrame, rules: list[Rule]) -> pd.DataFrame:
    """Encode the table. A rare or new text value gets 0 in all of its column's one-hot inputs."""
    inputs = []
    for (name, column), rule in zip(table.items(), rules, strict=True):
        if "levels" in rule:
            labels = as_labels(column, rule["levels"])
            inputs += [(labels == level).rename(f"{name}: {level}") for level in rule["levels"]]
            continue
        numbers = _as_input(column, rule)
        inputs.append(numbers if rule["fill"] is None else numbers.fillna(rule["fill"]))
        if rule["mark"]:
            inputs.append(numbers.isna().rename(f"{name}: gap"))
    return pd.concat([c.astype("float64") if c.dtype == bool else c for c in inputs], axis=1)


def rules_for(
    x: Any, fill_gaps: bool, logged: Collection[str], remedies: Mapping[str, Rule]
) -> list[Rule] | None:
    """Learn the encoding rules of x, or return None if x needs no encoding."""
    has_text = isinstance(x, pd.DataFrame) and any(dtype.kind not in "biuf" for dtype in x.dtypes)
    if not (has_text or fill_gaps or logged or remedies):
        return None
    return learn(pd.DataFrame(x), fill_gaps, logged, remedies)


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
