"""Decides what shapes a table's splits: the keys groups= and time=, or what lapex finds."""

from dataclasses import dataclass
from shlex import quote
from typing import Self

import numpy as np
import pandas as pd

from lapex.support.errors import LapexError
from lapex.user_data import dependence
from lapex.user_data.awkward_values import name_rows
from lapex.user_data.encoding import with_time_type
from lapex.user_data.related_rows import RelatedRows, copies
from lapex.user_data.roles import DECLINED, FILE_ORDER, Roles
from lapex.user_data.tables.reader import TableFile

FEWEST_GROUPS = 3


@dataclass
class SplittingColumns:
    groups: str | None = None
    time: str | None = None
    uses_file_order: bool = False

    @classmethod
    def named_in(cls, roles: Roles, file: TableFile) -> Self:
        def column(given: str | None, *words: str) -> str | None:
            if not given or any(file.is_keyword(given, word) for word in words):
                return None
            return file.find([given])[0]

        uses_file_order = file.is_keyword(roles.time, FILE_ORDER)
        time = column(roles.time, DECLINED, FILE_ORDER)
        return cls(column(roles.groups, DECLINED), time, uses_file_order)

    @property
    def names(self) -> list[str]:
        return [name for name in (self.groups, self.time) if name]

    @property
    def kind(self) -> str:
        """The kind of the main splits, unless test= is given."""
        if self.time or self.uses_file_order:
            return "groups_and_time" if self.groups else "time"
        return "groups" if self.groups else "random"

    def detect(
        self, roles: Roles, columns: pd.DataFrame, features: pd.DataFrame, targets: pd.DataFrame
    ) -> list[str]:
        """Settle whichever of the two keys wasn't given. Returns a note on each that is found."""
        notes, is_only_input = [], features.shape[1] == 1
        columns = columns.drop(columns=self.names)
        others = (
            columns.drop(columns=features.columns, errors="ignore") if is_only_input else columns
        )
        if not roles.groups and (found := dependence.find_groups(others)):
            if not found.is_certain:
                raise dependence.refusal(
                    found, quote(f"groups={found.column}"), f"groups={DECLINED}"
                )
            self.groups = found.column
            columns = columns.drop(columns=found.column)
            notes.append(
                f"{found.evidence} The splits test on new groups. groups={DECLINED} declines that."
            )
        found = None if roles.time else dependence.find_time(columns, features, targets)
        is_open = not (found or roles.time or self.groups)
        if is_open and dependence.has_similar_neighbours(features, targets):
            notes.append(
                "Neighbouring rows have similar targets, but don't clearly form a series. The "
                f"splits are random. If the rows are in time order, pass time={FILE_ORDER}."
            )
        if not found or (self.groups and not found.column):  # a group's rows follow one another
            return notes
        if found.is_certain:
            self.time, self.uses_file_order = found.column, not found.column
            notes.append(
                f"{found.evidence} The splits test on later rows. time={DECLINED} declines that."
            )
        elif not is_only_input:
            raise dependence.refusal(
                found, quote(f"time={found.column or FILE_ORDER}"), f"time={DECLINED}"
            )
        return notes

    def related_rows(
        self, frame: pd.DataFrame, features: pd.DataFrame, targets: pd.DataFrame
    ) -> RelatedRows:
        """`frame` has all the columns. Rows that differ in their group or time aren't copies."""
        for key, name in (("groups", self.groups), ("time", self.time)):
            if name and (gaps := frame[name].isna()).any():
                rows = name_rows(gaps[gaps].index)
                raise LapexError(
                    f"{key}= needs a value in '{name}' for {rows}. Or pass {key}={DECLINED}."
                )
        times = frame.index.to_series() if self.uses_file_order else None
        if self.time:
            times = with_time_type(frame[self.time])
            if times.dtype.kind not in "iufmM" or times.nunique() < 2:
                raise LapexError(
                    f"time= needs several different dates or numbers in '{self.time}'. If the rows "
                    f"are in time order, pass time={FILE_ORDER}."
                )
        if not self.groups:
            return RelatedRows.of(
                np.arange(len(frame)) if self.time else copies(features, targets), times
            )
        related = RelatedRows.of(frame[self.groups], times)
        if related.group_count < FEWEST_GROUPS:
            raise LapexError(
                f"groups= needs at least {FEWEST_GROUPS} groups, and '{self.groups}' has "
                f"{related.group_count}."
            )
        return related
