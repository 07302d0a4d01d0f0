"""The splits of `compare`. Copies of a row, and rows of one group, stay on one side of each."""

from math import ceil

import numpy as np

from lapex.datasets.splits import TRAINING_SHARE, Split, gap_split, standard_splits
from lapex.user_data.related_rows import RelatedRows
from lapex.user_data.user_table import UserTable

GROUP_FOLDS = 10
FEWEST_PERIOD_ROWS, FEWEST_PART_ROWS, FEWEST_PARTS = 3, 10, 3


def main_splits(kind: str, table: UserTable, tested: UserTable, count: int) -> list[Split]:
    """The splits that the verdict rests on. A small table may give fewer than `count`.

    `kind` is `random`, `groups`, `time`, `groups_and_time` or `test`. The test rows are positions
    in `tested`, which is `table` itself unless `test=` named another.
    """
    related, rows = table.related, len(table.targets)
    if kind == "random":
        return [related.of_groups(split) for split in standard_splits(related.group_count, count)]
    if kind in ("time", "groups_and_time"):
        return related.folds(min(count, rows // (2 * FEWEST_PERIOD_ROWS)), seed=0)
    if kind == "groups":
        # With few groups, another round would only repeat the same splits.
        rounds = ceil(count / GROUP_FOLDS) if related.group_count > GROUP_FOLDS else 1
        return [s for seed in range(rounds) for s in related.folds(GROUP_FOLDS, seed)][:count]
    parts = min(count, max(FEWEST_PARTS, len(tested.targets) // FEWEST_PART_ROWS))
    tests = [test for _, test in tested.related.folds(parts, seed=0)]
    return [(np.arange(rows), test) for test in tests or [np.arange(len(tested.targets))]]


def gap_splits(table: UserTable, features: list[str]) -> list[Split]:
    means = table.group_means(features)
    return [table.related.of_groups(gap_split(means[name].to_numpy(float))) for name in features]


def share_tested(kind: str, table: UserTable) -> float:
    """The share of the table that a split tests on, by which the intervals are widened.

    It is zero for `test=`, where the splits test on different rows and none is trained on.
    """
    if kind == "groups":
        return 1 / min(GROUP_FOLDS, table.related.group_count)
    return 0 if kind == "test" else 1 - TRAINING_SHARE


def for_inner_folds(table: UserTable) -> RelatedRows:
    """How a training set's rows are related. Rows that all have one time are dealt at random."""
    related = table.related
    return related if related.folds(2, seed=0) else RelatedRows(related.groups)
