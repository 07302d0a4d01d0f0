"""Finds the notes and totals below a table.

`numeric` is always the list of the columns whose data are numbers.
"""

import re

import numpy as np
import pandas as pd

from lapex.support.errors import LapexError
from lapex.user_data.tables.columns import NUMBER, Column, is_word
from lapex.user_data.tables.rows import Row, rows_of

TOTAL = re.compile(r"(?i)((grand|sub)[- ]?)?(totals?|sum|gesamt|summe)\b\W*")
SUMMARY = re.compile(rf"{TOTAL.pattern}|(mean|average|avg|median|count|std|stdev|sd|min|max)\W*")
NOTE = re.compile(r"(?i)(sources?|notes?|quelle):|[*†]+\s?[a-z]|#\s|.*:$")
LAST_ROWS = 50
"""Only this many rows at the end are looked at."""


def _is_like_its_neighbours(rows: pd.DataFrame) -> bool:
    """Whether the last row is too small to be a sum. This spares reading whole columns."""
    sizes = rows.apply(pd.to_numeric, errors="coerce").abs()
    return bool((sizes.iloc[-1] <= 2 * sizes[:-1].max()).all())


def _is_total(row: Row, body: pd.DataFrame, numeric: list[int]) -> bool:
    """Whether the row's numbers are the sums, or under a label the means, of those above it."""
    label = row.filled[0]
    says_summary, says_total = bool(SUMMARY.fullmatch(label)), bool(TOTAL.match(label))
    is_labelled = says_summary or says_total
    if not is_labelled and _is_like_its_neighbours(body.loc[: row.number, numeric][-LAST_ROWS:]):
        return False
    labels = body[row.cells.index(label)].astype("str")
    is_counted = body.index < row.number
    if says_summary:
        is_counted = is_counted & ~labels.str.fullmatch(TOTAL.pattern)
    has_sum, are_means = False, []
    for column in numeric:
        if not any(map(NUMBER.fullmatch, row.at([column]))):
            continue
        values = Column(body[column]).floats()
        last, above = values[row.number], values[is_counted]
        has_several = above.count() > 1
        is_sum = has_several and np.isclose(last, above.sum(), rtol=1e-3, atol=0)
        if not (is_sum or says_summary):
            return False
        stands_out = len(above) >= 5 and abs(last) > 2 * above.abs().max()
        if is_sum and last != 0 and (stands_out or says_total):
            has_sum = True
        are_means.append(has_several and np.isclose(last, above.mean(), rtol=0.01, atol=0))
    if has_sum:
        return True
    return says_summary and bool(are_means) and all(are_means) and sum(labels == label) == 1


def _is_one_word(row: Row) -> bool:
    return len(row.filled) == 1 and is_word(row.filled[0])


def _is_note(row: Row, follows_gap: bool, numeric: list[int], width: int) -> bool:
    label = row.filled[0]
    has_number = any(map(NUMBER.fullmatch, row.cells))
    is_set_off = bool(NOTE.match(label)) or (follows_gap and not has_number)
    has_full_width = len(row.cells) == width
    if has_full_width and not row.has_word_at(numeric):  # it would pass as a row of data
        return _is_one_word(row) and is_set_off
    is_out_of_place = label in row.at(numeric) or not has_full_width
    return _is_one_word(row) or is_set_off or (bool(SUMMARY.fullmatch(label)) and is_out_of_place)


def count_footer(body: pd.DataFrame, numeric: list[int], width: int) -> int:
    """Count the rows from the first note or proven total, where no row of data follows it."""
    rows = rows_of(body[-LAST_ROWS:])
    certain = unclear = 0
    for count in range(1, len(rows)):
        row, above = rows[-count], rows[-count - 1]
        label, follows_gap = row.filled[0], row.number > above.number + 1
        if _is_note(row, follows_gap, numeric, width) or _is_total(row, body, numeric):
            certain = count
        elif SUMMARY.fullmatch(label):
            looks_like_total = TOTAL.match(label) or follows_gap or TOTAL.match(above.filled[0])
            if looks_like_total and sum(label in other.cells for other in rows) == 1:
                unclear = count
        elif not _is_one_word(row):
            break
    if unclear > certain:
        raise LapexError(
            f"row {rows[-unclear].number} could be a total or a row of data. Skip it with "
            f"footer={unclear}, or keep it with footer={certain}."
        )
    return certain
