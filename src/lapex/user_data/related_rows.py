"""Splits rows that aren't independent: copies of one row, rows of one group, or a time series."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lapex.datasets.splits import Split

FEWEST_DISTINCT_ROWS = 30
CHANCE_SHARE = 0.1
"""Equal rows aren't copies if independent columns would give this share of the equal pairs."""
FIRST_TRAINING_SHARE = 0.5
"""Splits in time test on the rows after this share."""


def copies(table: pd.DataFrame) -> np.ndarray:
    """Number the rows from 0, and give the copies of a row its number.

    In a table of a few coarse columns, different observations are often equal. Such rows keep
    separate numbers, since a new observation would equal an old one just as often.
    """
    numbers, distinct = pd.factorize(pd.util.hash_pandas_object(table, index=False))
    if FEWEST_DISTINCT_ROWS <= len(distinct) < len(table):
        by_chance = np.prod([_share_of_equal_pairs(column) for _, column in table.items()])
        if by_chance < CHANCE_SHARE * _share_of_equal_pairs(pd.Series(numbers)):
            return numbers
    return np.arange(len(table))


def _share_of_equal_pairs(column: pd.Series) -> float:
    counts, rows = column.value_counts(dropna=False), len(column)
    return (counts * (counts - 1)).sum() / (rows * (rows - 1))


def merged(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Number the rows so that those which share a number in either array get the same one."""
    size = first.max() + second.max() + 2
    links = coo_array((np.ones(len(first)), (first, first.max() + 1 + second)), (size, size))
    return connected_components(links, directed=False)[1][first]


@dataclass(frozen=True)
class RelatedRows:
    groups: np.ndarray
    """A number for each row, from 0. Rows with one number stay on one side of every split."""
    times: np.ndarray | None = None
    """The rank of each row's time, if splits must train on the past."""

    @classmethod
    def of(
        cls, table: pd.DataFrame, groups: pd.Series | None = None, times: pd.Series | None = None
    ) -> Self:
        """`table` holds the inputs and the targets. `groups` and `times` have no gaps."""
        numbers = copies(table)
        if groups is not None:
            numbers = merged(numbers, pd.factorize(groups)[0])
        return cls(numbers, None if times is None else pd.factorize(times, sort=True)[0])

    @property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def are_independent(self) -> bool:
        return self.times is None and self.group_count == len(self.groups)

    def subset(self, rows: np.ndarray) -> Self:
        times = None if self.times is None else self.times[rows]
        return type(self)(np.unique(self.groups[rows], return_inverse=True)[1], times)

    def of_groups(self, split: Split) -> Split:
        """Turn a split of the groups into a split of the rows."""
        places = np.empty(self.group_count, int)
        places[np.r_[split]] = np.arange(self.group_count)
        order, cut = (
            places[self.groups].argsort(kind="stable"),
            np.isin(self.groups, split[0]).sum(),
        )
        return order[:cut], order[cut:]

    def folds(self, count: int, seed: int) -> list[Split]:
        """Split for cross-validation. With too few groups or times, there are fewer folds."""
        if self.times is not None:
            return self._folds_in_time(self.times, count)
        if self.group_count < 2:
            return []
        fold = np.random.default_rng(seed).permutation(self.group_count)[self.groups] % count
        return [(np.flatnonzero(fold != f), np.flatnonzero(fold == f)) for f in np.unique(fold)]

    def _folds_in_time(self, times: np.ndarray, count: int) -> list[Split]:
        """Cut the later rows into periods, and test on each after training on all before it."""
        earlier = np.searchsorted(np.sort(times), times)  # equal times stay together
        first = min(int(FIRST_TRAINING_SHARE * len(times)), earlier.max())
        period = (earlier - first) * count // (len(times) - first)
        folds = []
        for number in np.unique(period[period >= 0]):
            train = period < number
            test = (period == number) & ~np.isin(self.groups, self.groups[train])
            if train.any() and test.any():
                folds.append((np.flatnonzero(train), np.flatnonzero(test)))
        return folds
