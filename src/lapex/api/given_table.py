"""The rows that `fit` is given, and the remedies for the faults that lapex finds in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from lapex.api import column_roles
from lapex.api.arguments import row_counts
from lapex.estimators.settings import EstimatorSettings
from lapex.support.errors import LapexError
from lapex.user_data import awkward_values, dependence, encoding
from lapex.user_data.arrays import as_array, as_classes, as_matrix, as_pandas, column_names

Columns = str | Sequence[str | int]


@dataclass
class GivenTable:
    x: Any
    y: Any
    groups: Any = None
    time: Any = None
    log: Columns = ()
    counts: np.ndarray | None = None
    """How many times each row counts, if not once."""
    remedies: Mapping[str, encoding.Rule] = field(default_factory=dict)
    """For each feature with awkward values, that part of its encoding rule."""
    wide_targets: Sequence[str] = ()
    """The targets that are logged although `log` doesn't name them."""
    positions: np.ndarray | None = None
    """Where the rows stood in the user's x, if some were left out."""

    @classmethod
    def of(cls, x: Any, y: Any, groups: Any, time: Any, log: Columns, sample_weight: Any) -> Self:
        """The arguments are those of `fit`."""
        x, groups = column_roles.take_column(as_pandas(x), groups, "groups")
        x, time = column_roles.take_column(x, time, "time")
        table = cls(x, as_pandas(y), groups, time, log)
        if sample_weight is not None:
            table.counts = row_counts(sample_weight, len(x))
            table._keep_rows(table.counts > 0)
        return table

    def _keep_rows(self, is_kept: np.ndarray) -> None:
        by_row = {"x": self.x, "y": self.y, "groups=": self.groups, "time=": self.time}
        self.x, self.y, self.groups, self.time = column_roles.only_rows(is_kept, by_row)
        self.counts = None if self.counts is None else self.counts[is_kept]
        self.positions = (
            np.flatnonzero(is_kept) if self.positions is None else self.positions[is_kept]
        )

    def _frames(self, classifies: bool, fill_gaps: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The features and the targets, with text for names and each row's position for index."""
        if classifies:
            targets = pd.DataFrame({"y": as_classes(self.y)[0].argmax(1)})
        else:
            values = as_matrix(self.y, "y")
            targets = pd.DataFrame(
                values, columns=column_roles.target_names(self.y, values.shape[1])
            )
        if isinstance(self.x, pd.DataFrame):
            features = self.x
        else:
            features = pd.DataFrame(as_array(self.x, "x") if fill_gaps else as_matrix(self.x, "x"))
        if len(features) != len(targets):
            raise LapexError(f"x has {len(features)} rows and y has {len(targets)}.")
        index = pd.Index(range(len(targets)) if self.positions is None else self.positions)
        features = features.set_axis(index).set_axis([str(name) for name in features], axis=1)
        return features.loc[:, ~features.columns.duplicated(keep=False)], targets.set_axis(index)

    def remedy(
        self,
        settings: EstimatorSettings,
        as_is: Columns,
        fill_gaps: bool,
        finds_groups: bool,
        finds_time: bool,
    ) -> list[str]:
        """Apply every remedy that the table needs, and return a sentence on each."""
        features, targets = self._frames(settings.classifies, fill_gaps)
        numeric = targets.select_dtypes("float")  # it is empty for classes

        def named(given: Columns, key: str) -> list[str]:
            inputs, are_named = column_roles.named_columns(given, self.x, list(numeric), key)
            return [*inputs, *compress(numeric, are_named)]

        as_is = named(as_is, "as_is")
        notes = self._drop_targets_from_x(features, numeric, as_is)
        features = self._still_in_x(features)
        logged = named(self.log, "log")
        remedies = awkward_values.Remedies(list(logged), as_is)
        if (is_gap := remedies.target_gaps(numeric)).any():
            self._keep_rows(~is_gap.to_numpy())
            features, targets, numeric = features[~is_gap], targets[~is_gap], numeric[~is_gap]
        remedies.examine_targets(numeric)
        if settings.validation_folds:  # groups and times shape nothing else
            notes += self._find_related_rows(
                features.drop(columns=logged, errors="ignore"), targets, finds_groups, finds_time
            )
        features = self._still_in_x(features)
        remedies.examine_features(features)
        if remedies.rules and not fill_gaps:  # a remedy's filling mustn't hide a missing value
            as_matrix(features[list(remedies.rules)], "x")
        self.wide_targets = [name for name in remedies.logged if name not in logged]
        self.remedies = remedies.rules
        spikes = [awkward_values.spike(numeric[name]) for name in numeric if name not in as_is]
        return notes + [
            f"{note} Rows count from 0." for note in filter(None, remedies.notes + spikes)
        ]

    def _still_in_x(self, features: pd.DataFrame) -> pd.DataFrame:
        names = column_names(self.x)
        return features[names] if names else features

    def _drop(self, name: str) -> None:
        self.x = self.x.drop(columns=[label for label in self.x.columns if str(label) == name])

    def _drop_targets_from_x(
        self, features: pd.DataFrame, targets: pd.DataFrame, as_is: Sequence[str]
    ) -> list[str]:
        """Only a column with the target's name counts, since x may hold y's formula on purpose."""
        notes = []
        for name in targets.columns.intersection(features.columns).drop(as_is, errors="ignore"):
            if self.x.shape[1] > 1 and np.array_equal(features[name], targets[name]):
                self._drop(name)
                notes.append(
                    f"'{name}' is the target, so it isn't an input. as_is=True declines that."
                )
        return notes

    def _find_related_rows(
        self, features: pd.DataFrame, targets: pd.DataFrame, finds_groups: bool, finds_time: bool
    ) -> list[str]:
        notes = []
        if finds_groups and features.shape[1] > 1:
            found = dependence.find_groups(features)
            if found and self._settles(found, "groups"):
                self.groups = self._take(found, features, "groups")
                features = features.drop(columns=found.column)
                notes.append(
                    f"{found.evidence} The inner folds test on new groups. groups=False declines "
                    "that."
                )
        found = dependence.find_time(features, features, targets) if finds_time else None
        follows_groups = found and not found.column and self.groups is not None
        if found and not follows_groups and self._settles(found, "time"):
            self.time = self._take(found, features, "time")
            notes.append(
                f"{found.evidence} The inner folds test on later rows. time=False declines that."
            )
        return notes

    def _settles(self, found: dependence.Finding, key: str) -> bool:
        """Whether to act on a finding. An unclear one is refused, if it is about a named column."""
        if not found.is_certain and isinstance(self.x, pd.DataFrame) and self.x.shape[1] > 1:
            value = repr(found.column) if found.column else "range(len(x))"
            raise dependence.refusal(found, f"{key}={value}", f"{key}=False")
        return found.is_certain

    def _take(self, found: dependence.Finding, features: pd.DataFrame, key: str) -> Any:
        """The finding's values. A frame loses that column, unless it has no other."""
        if found.column is None:
            return np.arange(len(features))
        _, values = column_roles.take_column(None, features[found.column], key)
        if column_names(self.x) and self.x.shape[1] > 1:
            self._drop(found.column)
        return values
