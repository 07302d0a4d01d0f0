"""A user's table as a problem: its targets, its usable features and its rows."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lapex.errors import LapexError
from lapex.user_data import encoding
from lapex.user_data.options import TableOptions
from lapex.user_data.tables.reader import FEW_VALUES, TableFile

FEWEST_ROWS = 30
MOST_CLASSES, RARE_CLASS_ROWS = 100, 3
FEWEST_GAP_VALUES = 10
"""A feature with fewer distinct values has no middle third worth holding out."""
IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|key|number|index|idx|row|no\.?|nr\.?|#)|unnamed.*)|.*[a-z]I[dD]"
)


def classes_of(targets: pd.DataFrame) -> list[str]:
    """Return the target's classes, or an empty list for regression."""
    first = targets.iloc[:, 0]
    return list(first.cat.categories) if first.dtype == "category" else []


@dataclass
class UserTable:
    features: pd.DataFrame
    targets: pd.DataFrame
    """`features` and `targets` are indexed by row number in the file."""
    notes: list[str]
    file_style: dict[str, Any]
    """The file's delimiter and column styles, for reading a file of new rows in the same way."""

    @property
    def classes(self) -> list[str]:
        return classes_of(self.targets)

    def gap_features(self, most: int) -> list[str]:
        """The numeric features whose ranks are most correlated with a target's."""
        numeric = self.features.select_dtypes("number")
        numeric = numeric.loc[:, numeric.nunique() >= FEWEST_GAP_VALUES]
        ranks, targets = numeric.rank(), pd.get_dummies(self.targets)  # a column for each class
        strengths = [ranks.corrwith(column.rank()).abs() for _, column in targets.items()]
        strongest = pd.concat(strengths, axis=1).max(axis=1)
        return list(strongest.sort_values(ascending=False, kind="stable").index[:most])


def _rows(index: pd.Index) -> str:
    shown = ", ".join(map(str, index[:10]))
    more = f" and {len(index) - 10:,} more" * (len(index) > 10)
    return f"row{'s' * (len(index) > 1)} {shown}{more}"


def _unusable(column: pd.Series, has_others: bool) -> str | None:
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


def _encoding_notes(features: pd.DataFrame) -> list[str]:
    notes = []
    for name, rule in zip(features, encoding.learn(features, fill_gaps=True), strict=True):
        column = features[name]
        gaps = column.index[column.isna()]
        if "levels" in rule:
            rare = column.nunique(dropna=False) - len(rule["levels"])
            notes.append(
                f"'{name}' is text: each of {len(rule['levels'])} values is an input of 0 or 1."
                + f" {rare} rare values have none of their own." * bool(rare)
                + f" The gaps in {_rows(gaps)} count as one value." * bool(len(gaps))
            )
            continue
        if column.dtype.kind == "M":
            notes.append(f"'{name}' holds dates, which count as days.")
        if len(gaps):
            notes.append(
                f"'{name}' has gaps in {_rows(gaps)}. Each takes the median of the training rows, "
                "and a further input marks it."
            )
    return notes


def _as_classes(column: pd.Series, notes: list[str]) -> pd.Series:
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


def load(options: TableOptions) -> UserTable:
    file = TableFile(options.data, options.sheet, options.header, options.encoding)
    named = options.target, options.text, options.drop, options.keep
    targets, text, dropped, kept = map(file.find, named)
    if both := [name for name in targets if name in text + dropped]:
        raise LapexError(f"'{both[0]}' is a target, so it can't be in text= or drop=.")
    names = [name for name in file.cells if name not in dropped]
    worded = [name for name in targets if file.holds_words(name)]
    classifies = options.task == "classification" or bool(worded and not options.task)
    if classifies and len(targets) > 1:
        cause = f"'{worded[0]}' holds words, so it is a class column. " if worded else ""
        raise LapexError(f"{cause}Classification takes one target, and there are {len(targets)}.")
    frame = file.parse(names, options.decimal, [*text, *targets * classifies], targets)
    if classifies:
        frame[targets[0]] = file.labels(frame[targets[0]])
    notes = file.notes
    notes += [f"'{name}' is left out, as drop= says." for name in dropped]

    lacks_target = frame[targets].isna().any(axis=1)
    if lacks_target.any():
        notes.append(f"Left out because a target is missing: {_rows(frame.index[lacks_target])}.")
    whole, frame = frame, frame[~lacks_target]
    with file.named_in_errors():
        if len(frame) < FEWEST_ROWS:
            raise LapexError(
                f"{len(frame)} rows have a value for {' and '.join(map(repr, targets))}, and a "
                f"comparison needs at least {FEWEST_ROWS}."
            )
        for name in targets:
            if frame[name].nunique() < 2:
                only = format(frame[name].iloc[0], "" if classifies else "g")
                raise LapexError(f"the target '{name}' is {only} in every row.")
        answers = frame[targets]
        if classifies:
            answers = _as_classes(answers.iloc[:, 0], notes).to_frame()
        candidates = [name for name in names if name not in targets]
        varying = sum(frame[name].nunique() > 1 for name in candidates)
        reasons = {
            name: _unusable(frame[name], varying > 1) or _unusable(whole[name], varying > 1)
            for name in candidates
            if name not in kept
        }
        unused = [f"'{name}' {reason}" for name, reason in reasons.items() if reason]
        features = frame[[name for name in candidates if not reasons.get(name)]]
        if features.columns.empty:
            why = "; ".join(unused) or "the target is its only column"
            raise LapexError(f"no column is left to predict from: {why}.")
    notes += [f"{reason}, so it is left out. keep= overrules that." for reason in unused]
    for name in targets:
        notes += [
            f"'{other}' equals the target '{name}', so every method will look too good."
            for other in features
            if features[other].astype(object).equals(frame[name].astype(object))
        ]
        is_coded = not (classifies or options.task) and frame[name].nunique() <= FEW_VALUES
        if is_coded and (frame[name] % 1 == 0).all():
            notes.append(f"'{name}' has few values. If they are classes, pass task=classification.")
    if repeats := frame[[*features, *targets]].duplicated().sum():
        notes.append(f"Rows that repeat another, and so may flatter random splits: {repeats:,}.")
    file_style = {"delimiter": file.delimiter, "columns": file.styles}
    answers = answers if classifies else answers.astype(np.float64)
    return UserTable(features, answers, notes + _encoding_notes(features), file_style)
