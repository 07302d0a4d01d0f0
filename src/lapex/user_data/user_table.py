"""A user's table as a problem: its targets, its usable features and its rows."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from lapex.support.errors import LapexError
from lapex.user_data import awkward_values, columns, logarithms, split_advice
from lapex.user_data.awkward_values import name_rows
from lapex.user_data.options import TableOptions
from lapex.user_data.related_rows import RelatedRows, copies
from lapex.user_data.roles import FILE_ORDER, Roles
from lapex.user_data.tables.reader import FEW_VALUES, TableFile

FEWEST_ROWS, FEWEST_GROUPS = 30, 3
FEWEST_GAP_VALUES = 10
"""A feature with fewer distinct values has no middle third worth holding out."""


@dataclass
class UserTable:
    features: pd.DataFrame
    targets: pd.DataFrame
    """`features` and `targets` are indexed by row number in the file."""
    related: RelatedRows
    logged: list[str]
    """The features and targets whose logarithm is to be modelled."""
    notes: list[str] = field(default_factory=list)
    """What was assumed or left out."""
    warnings: list[str] = field(default_factory=list)
    """What may make the results misleading."""
    file_style: dict[str, Any] = field(default_factory=dict)
    """The file's delimiter and column styles, for reading a file of new rows in the same way."""
    group_column: pd.Series | None = None

    @property
    def classes(self) -> list[str]:
        """The target's classes, or an empty list for regression."""
        first = self.targets.iloc[:, 0]
        return list(first.cat.categories) if first.dtype == "category" else []

    @property
    def logged_targets(self) -> list[bool]:
        return [name in self.logged for name in self.targets]

    def subset(self, rows: np.ndarray) -> Self:
        related = self.related.subset(rows)
        return type(self)(self.features.iloc[rows], self.targets.iloc[rows], related, self.logged)

    def group_means(self, names: list[str]) -> pd.DataFrame:
        """A gap split ranks the groups by these, so that it keeps each group whole."""
        return self.features[names].groupby(self.related.groups).mean()

    def gap_features(self, most: int) -> list[str]:
        """The numeric features whose ranks are most correlated with a target's."""
        means = self.group_means(
            [n for n, kind in self.features.dtypes.items() if kind.kind in "if"]
        )
        numeric = self.features[means.columns[means.nunique() >= FEWEST_GAP_VALUES]]
        ranks, targets = numeric.rank(), pd.get_dummies(self.targets)  # a column for each class
        strengths = [ranks.corrwith(column.rank()).abs() for _, column in targets.items()]
        strongest = pd.concat(strengths, axis=1).max(axis=1)
        return list(strongest.sort_values(ascending=False, kind="stable").index[:most])

    def awkward_values(self) -> list[str]:
        """Also refuses a column in log= that has no logarithm."""
        for part in (self.features, self.targets):
            logarithms.of_columns(part, part.columns.isin(self.logged))
        return awkward_values.notices(self.features, self.targets, self.logged)


def _is_classification(file: TableFile, targets: list[str], task: str | None) -> bool:
    worded = [name for name in targets if file.holds_words(name)]
    classifies = task == "classification" or bool(worded and not task)
    if classifies and len(targets) > 1:
        cause = f"'{worded[0]}' holds words, so it is a class column. " if worded else ""
        raise LapexError(f"{cause}Classification takes one target, and there are {len(targets)}.")
    return classifies


def _checked_targets(targets: pd.DataFrame, classifies: bool, notes: list[str]) -> pd.DataFrame:
    if len(targets) < FEWEST_ROWS:
        raise LapexError(
            f"{len(targets)} rows have a value for {' and '.join(map(repr, targets))}, and a "
            f"comparison needs at least {FEWEST_ROWS}."
        )
    for name, column in targets.items():
        if column.nunique() < 2:
            only = format(column.iloc[0], "" if classifies else "g")
            raise LapexError(f"the target '{name}' is {only} in every row.")
    if classifies:
        return columns.as_classes(targets.iloc[:, 0], notes).to_frame()
    return targets.astype(np.float64)


def _usable_features(
    candidates: pd.DataFrame, rows: pd.Index, kept: list[str], notes: list[str]
) -> pd.DataFrame:
    """`candidates` still has the rows that lack a target, since a row count runs through them."""
    used = candidates.loc[rows]
    has_others = (used.nunique() > 1).sum() > 1
    reasons = {
        name: columns.unusable(used[name], has_others) or columns.unusable(whole, has_others)
        for name, whole in candidates.items()
        if name not in kept
    }
    unused = [f"'{name}' {reason}" for name, reason in reasons.items() if reason]
    features = used[[name for name in used if not reasons.get(name)]]
    if features.columns.empty:
        why = "; ".join(unused) or "the target is its only column"
        raise LapexError(f"no column is left to predict from: {why}.")
    notes += [f"{reason}, so it is left out. keep= overrules that." for reason in unused]
    return features


def _related_rows(
    features: pd.DataFrame, targets: pd.DataFrame, column: pd.Series | None, roles: Roles
) -> RelatedRows:
    """`column` is the one that groups= or time= names. Rows that differ in it aren't copies."""
    if column is None:
        order = features.index.to_series() if roles.time else None
        return RelatedRows.of(copies(features, targets), order)
    key = "groups" if roles.groups else "time"
    if (gaps := column.isna()).any():
        raise LapexError(
            f"{key}= needs a value in '{column.name}' for {name_rows(gaps[gaps].index)}."
        )
    if roles.time:
        if column.dtype.kind not in "iufmM" or column.nunique() < 2:
            raise LapexError(
                f"time= needs several different dates or numbers in '{column.name}'. If the rows "
                f"are in time order, pass time={FILE_ORDER}."
            )
        return RelatedRows.of(np.arange(len(column)), column)
    if (related := RelatedRows.of(column)).group_count < FEWEST_GROUPS:
        raise LapexError(
            f"groups= needs at least {FEWEST_GROUPS} groups, and '{column.name}' has "
            f"{related.group_count}."
        )
    return related


def _remarks(table: UserTable, task: str | None) -> None:
    """Add the notes and warnings about the targets and about repeated rows."""
    for name, target in table.targets.items():
        table.warnings += [
            f"'{other}' equals the target '{name}', so every method will look too good."
            for other, feature in table.features.items()
            if feature.astype(object).equals(target.astype(object))
        ]
        is_coded = not (table.classes or task) and target.nunique() <= FEW_VALUES
        if is_coded and (target % 1 == 0).all():
            table.notes.append(
                f"'{name}' has few values. If they are classes, pass task=classification."
            )
    if repeats := table.features.join(table.targets).duplicated().sum():
        treatment = "They stay on one side of every split."
        if table.related.group_count == len(table.targets):
            treatment = "They could be separate observations, and count as such."
        if table.group_column is not None:
            treatment = "Those in different groups count as separate observations."
        table.notes.append(f"Rows that repeat another: {repeats:,}. {treatment}")


def load(options: TableOptions, roles: Roles | None = None) -> UserTable:
    roles = roles or Roles()
    file = TableFile(
        options.data, options.sheet, options.header, options.encoding, footer=options.footer
    )
    named = options.target, options.text, options.drop, options.keep, roles.log
    targets, text, dropped, kept, logged = map(file.find, named)
    is_file_order = roles.time == FILE_ORDER and FILE_ORDER not in map(str.lower, file.cells)
    splitting = [] if is_file_order else file.find(list(filter(None, [roles.groups, roles.time])))
    if both := [name for name in targets if name in text + dropped + splitting]:
        raise LapexError(
            f"'{both[0]}' is a target, so it can't be in text=, drop=, groups= or time=."
        )
    classifies = _is_classification(file, targets, options.task)
    # A column in drop= is read as text, so that nothing in it is a fault.
    text += [name for name in dropped if name not in splitting]
    text += [name for name in splitting if roles.groups and name not in kept]
    whole = file.parse(list(file.cells), options.decimal, text + targets * classifies, targets)
    if classifies:
        whole[targets[0]] = file.labels(whole[targets[0]])

    notes = file.notes + [f"'{name}' is left out, as drop= says." for name in dropped]
    left_out = [name for name in splitting if name not in kept + dropped]
    notes += [
        f"'{name}' only decides the splits. keep= makes it an input too." for name in left_out
    ]
    if (lacks_target := whole[targets].isna().any(axis=1)).any():
        notes.append(
            f"Left out because a target is missing: {name_rows(whole.index[lacks_target])}."
        )
    frame = whole[~lacks_target]
    with file.named_in_errors():
        answers = _checked_targets(frame[targets], classifies, notes)
        candidates = whole.drop(columns=targets + dropped + left_out)
        features = _usable_features(candidates, frame.index, kept + logged, notes)
        if unused := set(logged) - {*features, *targets}:
            raise LapexError(f"log= names '{min(unused)}', which is left out.")
        column = frame[splitting[0]] if splitting else None
        related = _related_rows(features, answers, column, roles)
        table = UserTable(features, answers, related, logged, notes)
        table.group_column = column if roles.groups else None
        if not (roles.groups or roles.time or roles.test):
            table.warnings += split_advice.advice(frame.drop(columns=targets), answers)
        table.warnings += table.awkward_values()
    _remarks(table, options.task)
    table.notes += [f"The logarithm of '{name}' is modelled." for name in logged]
    table.notes += columns.encoding_notes(features)
    table.file_style = {"delimiter": file.delimiter, "columns": file.styles}
    return table
