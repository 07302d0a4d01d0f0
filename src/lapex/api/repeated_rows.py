"""Finds the rows that a module's training data repeats, or shares with its held-out data."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from lapex.estimators.laplace.modules.arguments import Arguments
from lapex.support.errors import LapexError
from lapex.user_data.arrays import as_array, as_pandas


def count_rows(batches: Iterable[tuple[Arguments, Any]]) -> Counter[int]:
    """How often each row occurs, by a hash of its inputs and its targets."""
    counts = Counter[int]()
    for arguments, y in batches:
        arrays = [as_array(as_pandas(values), "x") for values in (*arguments.tensors(), y)]
        by_row = [array for array in arrays if array.shape[:1] == (len(arguments),)]
        for row in range(len(arguments)):
            counts[hash(tuple(array[row : row + 1].tobytes() for array in by_row))] += 1
    return counts


def refuse_shared_rows(training: Counter[int], held_out: Counter[int]) -> None:
    """Refuse held-out rows of which far more are training rows than chance explains.

    With few possible rows, new ones repeat old ones. Their expected share is that of the training
    rows that occur more than once (Good 1953). The limit is halfway from there to all.
    """
    expected = sum(count for count in training.values() if count > 1) / training.total()
    shared = sum(count for row, count in held_out.items() if row in training)
    if shared > held_out.total() * (1 + expected) / 2 or training == held_out:
        raise LapexError(
            f"{shared:,} of its {held_out.total():,} rows are training rows. Calibration needs "
            "rows that the module wasn't trained on."
        )
