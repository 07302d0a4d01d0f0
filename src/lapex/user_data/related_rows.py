"""Splits rows that aren't independent: copies of one row, rows of one group, or a time series."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from lapex.datasets.splits import Split

FEWEST_DISTINCT_ROWS = 30
CHANCE_SHARE = 0.1
"""Equal rows aren't copies if chance would give this share of the pairs of them."""
AGREEING_SHARE = 0.9
"""Equal inputs are copies if this share of the pairs of them also have equal targets."""
FIRST_TRAINING_SHARE = 0.5
"""Splits in time test on the rows after this share."""
GROUPS_PER_HELD_OUT = 4


def _numbered(table: pd.DataFrame) -> np.ndarray:
    return pd.factorize(pd.util.hash_pandas_object(table, index=False))[0]


def _equal_pairs(values: pd.Series | np.ndarray) -> float:
    """The share of all pairs of rows whose values are equal."""
    counts, rows = pd.Series(values).value_counts(dropna=False), len(values)
    return (counts * (counts - 1)).sum() / (rows * (rows - 1))


def copies(inputs: pd.DataFrame, targets: pd.DataFrame) -> np.ndarray:
    """Number the rows from 0, and give the copies of a row its number.

    In a table of coarse columns, different observations are often equal. Such rows keep separate
    numbers, since a new observation would equal an old one just as often. Holding them out
    together would also mislead: a model would see only the other outcomes of the same inputs.
    """
    by_inputs, by_targets, separate = _numbered(inputs), _numbered(targets), np.arange(len(inputs))
    by_both = _numbered(pd.DataFrame({"inputs": by_inputs, "targets": by_targets}))
    if not FEWEST_DISTINCT_ROWS <= by_both.max() + 1 < len(inputs):
        return separate
    equal_inputs, equal_targets, equal_rows = map(_equal_pairs, (by_inputs, by_targets, by_both))
    is_numeric = all(dtype.kind == "f" for dtype in targets.dtypes)
    among_unequal_inputs = (equal_targets - equal_rows) / max(1 - equal_inputs, 1e-12)
    if is_numeric and among_unequal_inputs < CHANCE_SHARE * equal_rows / equal_inputs:
        return by_both
    # Coarse targets are often equal anyway, so the inputs have to tell.
    by_chance = np.prod([_equal_pairs(column) for _, column in inputs.items()])
    are_copies = (
        by_chance < CHANCE_SHARE * equal_inputs and equal_rows > AGREEING_SHARE * equal_inputs
    )
    return by_inputs if are_copies else separate


@dataclass(frozen=True)
class RelatedRows:
    groups: np.ndarray
    """A number for each row, from 0. Rows with one number stay on one side of every split."""
    times: np.ndarray | None = None
    """The rank of each row's time, if splits must train on the past."""

    @classmethod
    def of(cls, groups: pd.Series | np.ndarray, times: pd.Series | None = None) -> Self:
        """`groups` holds labels of any kind. Neither argument has gaps."""
        ranks = None if times is None else pd.factorize(times, sort=True)[0]
        return cls(pd.factorize(groups)[0], ranks)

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
            train, now = period < number, period == number
            if 2 * np.isin(self.groups[now], self.groups[train]).sum() > now.sum():
                # Most of this period's groups are in the past too, so some are kept out of it.
                present = np.unique(self.groups[now])
                held_out = np.roll(present, -number)[::GROUPS_PER_HELD_OUT]
                train &= ~np.isin(self.groups, held_out)
            test = now & ~np.isin(self.groups, self.groups[train])
            if train.any() and test.any():
                folds.append((np.flatnonzero(train), np.flatnonzero(test)))
        return folds
