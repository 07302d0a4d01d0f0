"""Decides which of a table's columns are usable, and describes how they become inputs."""

import re

import numpy as np
import pandas as pd

from lapex.support.errors import LapexError
from lapex.user_data import encoding
from lapex.user_data.awkward_values import name_rows

MOST_CLASSES, RARE_CLASS_ROWS = 100, 3
COPY_CORRELATION = 0.99999
IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|key|number|index|idx|row|no\.?|nr\.?|#)|unnamed.*)|.*[a-z]I[dD]"
)


def unusable(column: pd.Series, has_others: bool) -> str | None:
    """Return the reason why a column is useless as a feature, or None if it is usable."""
    distinct, present = column.nunique(), column.count()
    if column.nunique(dropna=False) < 2:
        return "is constant" if present else "is empty"
    if encoding.is_text(column):
        is_free = distinct > max(20, present / 2)
        return "is text that hardly repeats, like an identifier" if is_free else None
    is_distinct_number = column.dtype.kind in "if" and distinct >= 0.95 * present
    if is_distinct_number and (column.dropna() % 1 == 0).all():
        counts_rows = column.min() in (0, 1) and column.max() - column.min() == present - 1
        counts_rows |= column.name == "column_1" and column.is_monotonic_increasing
        if IDENTIFIER.fullmatch(str(column.name)) or (counts_rows and has_others and present > 2):
            return "looks like an identifier or a row count"
    return None


def is_copy(feature: pd.Series, target: pd.Series) -> bool:
    """Whether a feature is the target in other units, or under other labels."""
    is_known = feature.notna()
    feature, target = feature[is_known], target[is_known]
    if 2 * is_known.sum() < len(is_known) or min(feature.nunique(), target.nunique()) < 2:
        return False
    if target.dtype == "category":
        pairs = len(pd.concat([feature, target], axis=1).drop_duplicates())
        return pairs == feature.nunique() == target.nunique()
    if feature.dtype.kind not in "biuf":
        return False
    return bool(abs(feature.astype(float).corr(target)) > COPY_CORRELATION)


def has_same_order(feature: pd.Series, target: pd.Series) -> bool:
    """Whether a feature sorts the rows just as a numeric target does, as its logarithm would."""
    are_numbers = feature.dtype.kind in "iuf" and target.dtype.kind == "f"
    return are_numbers and is_copy(feature.rank(), target.rank())


def encoding_notes(features: pd.DataFrame) -> list[str]:
    notes = []
    for name, rule in zip(features, encoding.learn(features, fill_gaps=True), strict=True):
        column = features[name]
        gaps = column.index[column.isna()]
        if "levels" in rule:
            rare = column.nunique(dropna=False) - len(rule["levels"])
            note = f"'{name}' is text: each of {len(rule['levels'])} values is an input of 0 or 1."
            if rare:
                note += f" {rare} rare values have none of their own."
            if len(gaps):
                note += f" The gaps in {name_rows(gaps)} count as one value."
            notes.append(note)
            continue
        if column.dtype.kind == "M":
            notes.append(f"'{name}' holds dates, which count as days.")
        if column.dtype.kind == "m":
            notes.append(f"'{name}' holds durations, which count as days.")
        if len(gaps):
            notes.append(
                f"'{name}' has gaps in {name_rows(gaps)}. Each takes the median of the training "
                "rows, and a further input marks it."
            )
    return notes


def as_classes(column: pd.Series, notes: list[str]) -> pd.Series:
    counts = column.value_counts()
    if len(counts) > min(MOST_CLASSES, len(column) / 2):
        raise LapexError(
            f"the target '{column.name}' has {len(counts):,} different values in {len(column):,} "
            f"rows, such as '{counts.index[-1]}'. As classes they are too many: the limit is "
            f"{MOST_CLASSES}, and half the rows."
        )
    listed = ", ".join(f"{name} ({count:,})" for name, count in counts[:10].items())
    notes.append(
        f"'{column.name}' holds {len(counts)} classes. The commonest, with rows: {listed}."
    )
    if rare := list(counts.index[counts < RARE_CLASS_ROWS]):
        notes.append(f"Too rare to learn, and perhaps misspelt: {', '.join(rare)}.")
    names = counts.index.sort_values()
    in_order = names[np.argsort(pd.to_numeric(names, errors="coerce").to_numpy(), kind="stable")]
    return column.astype(pd.CategoricalDtype(list(in_order)))
