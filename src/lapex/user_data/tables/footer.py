"""Finds the totals and notes under a table."""

import re

import numpy as np
import pandas as pd

from lapex.user_data.tables.cells import is_number, is_word
from lapex.user_data.tables.delimited import Row

TOTAL = re.compile(r"(?i)((grand|sub)[- ]?)?(totals?|sum|gesamt|summe)\b(?!-)")
STATISTIC = re.compile(r"(?i)(mean|average|avg|median|count|std|stdev|sd|min|max)\W*$")
FEWEST_SUMMED = 5


def _is_footer(body: list[Row], index: int, width: int) -> bool | None:
    """Whether a row is a total or a note. None means that it is one only if a row above it is."""
    row = body[index]
    column, label = next((column, cell) for column, cell in enumerate(row.cells) if cell)
    if not is_word(label) or (label[0].isdecimal() and " " not in label):
        return False
    if TOTAL.match(label):
        return sum(label in other.cells for other in body) == 1
    is_apart = row.number > body[index - 1].number + 1
    is_out_of_place = any(map(is_number, body[0].at([column])))
    if STATISTIC.match(label):
        return is_apart or is_out_of_place or None
    if row.filled == 1:  # it may as well be a row with gaps
        return is_apart or is_out_of_place or len(row.cells) < width or ":" in label or None
    is_prose = len(row.cells) != width or is_out_of_place or not any(map(is_number, row.cells))
    is_labelled = label.endswith(":") or ": " in label
    return is_prose and (is_labelled or (is_apart and len(row.cells) != width))


def end_of_data(body: list[Row], width: int) -> int:
    """Return the index at which the labelled totals and the footnotes start."""
    end = len(body)
    for index in reversed(range(1, len(body))):
        found = _is_footer(body, index, width)
        if found is False:
            break
        end = index if found else end
    return end


def ends_in_a_summary(frame: pd.DataFrame) -> bool:
    """Whether the last row holds the other rows' sums, or is labelled and holds their means."""
    numbers = frame.select_dtypes("number").astype(float)
    numbers = numbers.loc[:, numbers.iloc[-1].notna()]
    if len(frame) <= FEWEST_SUMMED or numbers.empty:
        return False
    last, rest = numbers.iloc[-1], numbers.iloc[:-1]
    if any(STATISTIC.match(str(cell)) for cell in frame.iloc[-1]):
        return np.allclose(last, rest.mean(), rtol=0.01, atol=0)
    stands_out = (last.abs() > 2 * rest.abs().max()).any()
    return stands_out and np.allclose(last, rest.sum(), rtol=1e-3, atol=0)
