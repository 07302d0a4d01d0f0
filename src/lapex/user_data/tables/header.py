"""Finds the header among title rows, and distinguishes it from a row of units."""

import re
from collections import Counter

import numpy as np

from lapex.user_data.tables.cells import GAPS, MEASURES, is_number, is_word
from lapex.user_data.tables.delimited import Row

SEARCHED_ROWS, SAMPLE_ROWS = 60, 100
UNIT_LIKE = re.compile(rf"|-|{MEASURES}|days?|years?|[(\[].*|.*[/%°$€£²³^].*")


def _is_year(cell: str) -> bool:
    return cell.isdecimal() and 1800 <= int(cell) <= 2200


def _counts_evenly(cells: list[str]) -> bool:
    if len(cells) < 3 or not all(cell.isdecimal() for cell in cells):
        return False
    steps = set(np.diff([float(cell) for cell in cells]))
    return len(steps) == 1 and min(steps) > 0


def _are_labels(cells: list[str], below: list[list[str]]) -> bool:
    """Whether numbers are column names: years or an evenly spaced series, unlike those below."""
    cells = list(filter(None, cells))
    if all(map(_is_year, cells)) and len(set(cells)) == len(cells):
        return 2 * sum(all(map(_is_year, row)) for row in below) <= len(below)
    are_whole = all(cell.isdecimal() for row in below for cell in row)
    return _counts_evenly(cells) and (not are_whole or (cells[:2] == ["0", "1"] and len(cells) > 3))


def _looks_like_units(row: Row) -> bool:
    return len(set(row.cells)) < len(row.cells) or any(map(UNIT_LIKE.fullmatch, row.cells))


def find_header(rows: list[Row]) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row holds names."""
    sample = rows[max(len(rows) // 2, len(rows) - SAMPLE_ROWS) :]
    width = Counter(len(row.cells) for row in sample).most_common(1)[0][0]
    usual = Counter(row.filled for row in sample).most_common(1)[0][0]
    columns = [[cell for row in sample for cell in row.at([c])] for c in range(width)]
    numeric = [c for c, v in enumerate(columns) if sum(map(is_number, v)) > sum(map(is_word, v))]

    best, best_score, data = None, (False, 0, 0), []
    for index, row in enumerate(rows[:SEARCHED_ROWS]):
        cells = row.at(numeric)
        words = sum(map(is_word, cells))
        if not words and any(map(is_number, cells)) and row.filled >= min(usual, 3):
            below = [other.at(numeric) for other in rows[index + 1 : index + SAMPLE_ROWS]]
            is_named = best_score[1] >= row.filled - 1 > 0
            if not is_named and _are_labels(cells, below):
                return index, True
            data.append(index)
            if is_named or row.filled >= usual:
                break
        filled = row.filled - (row.cells[0] == "#" and row.filled > width)
        if row.cells[0].startswith("#") and filled > width:
            continue
        # Of two rows with equal scores, the first is a title unless the second holds units.
        score = filled <= width and 2 * filled > usual, filled, words
        is_apart = index > 0 and row.number > rows[index - 1].number + 1
        wins_tie = score == best_score and (is_apart or not _looks_like_units(row))
        if (words or not numeric) and (score > best_score or wins_tie):
            best, best_score = index, score
        if not numeric and row.filled >= usual:
            break
    if best is None or 2 * best_score[1] < usual or best_score[1] == 1 < usual - 1:
        return (data or [0])[0], False
    return best, True


def are_units(body: list[Row]) -> bool:
    """Whether the first row has only short words, and some of them stand above numbers."""
    if len(body) < 3 or any(len(cell) > 20 or is_number(cell) for cell in body[0].cells):
        return False
    if any(cell and cell in row.cells for cell in body[0].cells for row in body[1:SAMPLE_ROWS]):
        return False  # it is a row of data with gaps or typos
    columns = zip(body[0].cells, body[1].cells, body[2].cells, strict=False)
    above = [unit for unit, *below in columns if all(map(is_number, below))]
    return any(above) and not any(u[:1].isdecimal() or u.lower() in GAPS - {"", "-"} for u in above)
