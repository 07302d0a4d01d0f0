"""Splits of a table's rows into a training set and a test set."""

import numpy as np

TRAINING_SHARE = 0.9

Split = tuple[np.ndarray, np.ndarray]


def standard_splits(rows: int, count: int) -> list[Split]:
    """The random splits of the UCI benchmarks (Hernández-Lobato and Adams 2015; Gal 2016)."""
    random, cut = np.random.RandomState(1), round(TRAINING_SHARE * rows)
    orders = [random.choice(rows, rows, replace=False) for _ in range(count)]
    return [(order[:cut], order[cut:]) for order in orders]


def gap_split(feature: np.ndarray) -> Split:
    """Test on a feature's middle third (Foong et al. 2019). Rows that lack the feature train."""
    known = np.count_nonzero(~np.isnan(feature))
    shuffled = np.random.default_rng(0).permutation(len(feature))  # so that ties fall at random
    order = shuffled[feature[shuffled].argsort(kind="stable")]
    low, high = known // 3, known - known // 3
    return np.r_[order[:low], order[high:]], order[low:high]
