"""A user's table as a problem: its targets, its usable features and its rows."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from lapex.support.errors import LapexError
from lapex.user_data import awkward_values, columns, logarithms
from lapex.user_data.awkward_values import Remedies, name_rows
from lapex.user_data.encoding import Rule, with_gaps
from lapex.user_data.options import TableOptions
from lapex.user_data.related_rows import RelatedRows
from lapex.user_data.roles import EVERY_COLUMN, Roles
from lapex.user_data.splitting_columns import SplittingColumns
from lapex.user_data.tables.reader import FEW_VALUES, TableFile

FEWEST_ROWS = 30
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
    remedies: dict[str, Rule] = field(default_factory=dict)
    """For each feature with awkward values, that part of its encoding rule."""
    notes: list[str] = field(default_factory=list)
    """What was assumed or left out."""
    actions: list[str] = field(default_factory=list)
    """What lapex did about the faults that it found, each with the key that declines it."""
    warnings: list[str] = field(default_factory=list)
    """What may make the results misleading."""
    file_style: dict[str, Any] = field(default_factory=dict)
    """The file's delimiter and column styles, for reading a file of new rows in the same way."""
    group_column: pd.Series | None = None
    splitting: str = "random"
    as_is: list[str] = field(default_factory=list)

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
        features, targets = self.features.iloc[rows], self.targets.iloc[rows]
        return type(self)(features, targets, related, self.logged, self.remedies)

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

    def check_logarithms(self) -> None:
        """Refuse a logged column that has a value with no logarithm."""
        for part in (self.features, self.targets):
            logarithms.of_columns(part, part.columns.isin(self.logged))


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


def _without_copies(
    features: pd.DataFrame, targets: pd.DataFrame, kept: list[str], notes: list[str]
) -> pd.DataFrame:
    """Leave out the features that give a target away. A table's only feature stays."""
    for name in features.columns.drop(kept, errors="ignore"):
        if features.shape[1] == 1:
            break
        if copied := [t for t in targets if columns.is_copy(features[name], targets[t])]:
            features = features.drop(columns=name)
            notes.append(
                f"'{name}' is a copy of the target '{copied[0]}', so it is left out. keep= "
                "overrules that."
            )
        elif any(columns.has_same_order(features[name], targets[t]) for t in targets):
            raise LapexError(
                f"'{name}' puts the rows in exactly the target's order. If it is computed from the "
                "target, name it in drop=. If it is an input, name it in keep=."
            )
    return features


def _check_spikes(table: UserTable, as_is: list[str]) -> None:
    """The verdict rests on the NLL, which a target's spike would decide."""
    for name, target in table.targets.items():
        if not table.classes and (spike := awkward_values.spike(target)):
            if name not in as_is:
                raise LapexError(f"the target {spike} Or pass as_is={name}.")
            table.warnings.append(spike)


def _remarks(table: UserTable, task: str | None) -> None:
    """Add the notes and warnings about the targets and about repeated rows."""
    for name, target in table.targets.items():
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


def _rows_with_targets(targets: pd.DataFrame, remedies: Remedies, notes: list[str]) -> pd.Index:
    if (lacks_target := targets.isna().any(axis=1)).any():
        notes.append(
            f"Left out because a target is missing: {name_rows(targets.index[lacks_target])}."
        )
    return targets.index[~(lacks_target | remedies.target_gaps(targets.select_dtypes("number")))]


def load(options: TableOptions, roles: Roles | None = None) -> UserTable:
    roles = roles or Roles()
    file = TableFile(
        options.data, options.sheet, options.header, options.encoding, footer=options.footer
    )
    named = options.target, options.text, options.drop, options.keep, roles.log
    targets, text, dropped, kept, logged = map(file.find, named)
    is_all_as_is = file.is_keyword(roles.as_is, EVERY_COLUMN)
    as_is = list(file.cells) if is_all_as_is else file.find(roles.as_is)
    splitting = SplittingColumns.named_in(roles, file)
    if both := [name for name in targets if name in text + dropped + splitting.names]:
        raise LapexError(
            f"'{both[0]}' is a target, so it can't be in text=, drop=, groups= or time=."
        )
    classifies = _is_classification(file, targets, options.task)
    # A column in drop= is read as text, so that nothing in it is a fault.
    text += [name for name in dropped if name not in splitting.names]
    if splitting.groups and splitting.groups not in kept:
        text.append(splitting.groups)
    text += targets if classifies else []
    whole = file.parse(list(file.cells), options.decimal, text, targets, dates=options)
    if classifies:
        whole[targets[0]] = file.labels(whole[targets[0]])

    notes = file.notes + [f"'{name}' is left out, as drop= says." for name in dropped]
    notes += [f"The logarithm of '{name}' is modelled." for name in logged]
    remedies = Remedies(list(logged), as_is)
    frame = whole.loc[_rows_with_targets(whole[targets], remedies, notes)]
    with file.named_in_errors():
        answers = _checked_targets(frame[targets], classifies, notes)
        remedies.examine_targets(answers)
        unwanted = targets + dropped + [name for name in splitting.names if name not in kept]
        features = _usable_features(whole.drop(columns=unwanted), frame.index, kept + logged, notes)
        features = _without_copies(features, answers, kept + logged, remedies.notes)
        if not roles.test:  # with test=, the user has chosen what is held out
            remedies.notes += splitting.detect(
                roles, frame.drop(columns=targets), features, answers
            )
        inputs = features.drop(columns=list(set(splitting.names) - set(kept)), errors="ignore")
        features = features if inputs.columns.empty else inputs
        notes += [
            f"'{name}' only decides the splits. keep= makes it an input too."
            for name in splitting.names
            if name not in [*features, *dropped]
        ]
        if unused := set(logged) - {*features, *targets}:
            raise LapexError(f"log= names '{min(unused)}', which is left out.")
        remedies.examine_features(features)
        for name, rule in remedies.rules.items():  # so that no summary of a column includes a gap
            features[name] = with_gaps(features[name], rule)
        related = splitting.related_rows(frame, features, answers)
        table = UserTable(features, answers, related, remedies.logged, remedies.rules, notes)
        table.actions, table.splitting = remedies.notes, splitting.kind
        table.group_column = frame[splitting.groups] if splitting.groups else None
        table.as_is = as_is
        table.check_logarithms()
        _check_spikes(table, as_is)
    _remarks(table, options.task)
    table.notes += columns.encoding_notes(features)
    table.file_style = {"delimiter": file.delimiter, "columns": file.styles}
    return table
