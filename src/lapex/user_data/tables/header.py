"""Finds a table's header, and a row of units below it.

`numeric` is always the list of the columns whose data are numbers.
"""

import re
from statistics import mode
from typing import NamedTuple

import numpy as np

from lapex.support.errors import LapexError
from lapex.user_data.tables.columns import MEASURES, is_word
from lapex.user_data.tables.rows import Row, lower_half

UNIT = re.compile(rf"|-|{MEASURES}|days?|years?|[(\[].*|[^#\d]*[/%°$€£²³^].*")
DECIMAL = re.compile(r"-?\d*[.,]\d+")
NO_HEADER = 0


class Merit(NamedTuple):
    """How much a row looks like a header. The fields are compared in this order."""

    fits_width: bool
    filled_cells: int
    words_above_numbers: int


def _numbers_are_names(names: list[str], below: list[str]) -> bool:
    """Whether numbers are years or an even series, and unlike the numbers below them."""
    sizes = [float(digits[0]) for cell in below if (digits := re.search(r"\d+", cell))]
    are_distinct = len(set(names)) == len(names) >= 2
    if not (are_distinct and sizes and "".join(names).isdecimal()):
        return False
    values = np.array(names, float)
    are_years = max(abs(values - 2000)) <= 200
    if are_years and abs(np.median(sizes) - 2000) > 200:
        return True
    is_even = len(set(np.diff(values))) == 1
    counts_from_zero = names[:3] == ["0", "1", "2"]
    is_far_above = len(names) > 2 and min(values) > 2 * max(sizes)
    is_no_accident = len(names) > 5 or not "".join(below).isdecimal()
    return bool(is_even and (counts_from_zero or is_far_above) and is_no_accident)


def _candidates(rows: list[Row], numeric: list[int], width: int, usual: int) -> dict[int, Merit]:
    """The merit of each row that may be the header, by its index, down to the first row of data.

    A row of data has `width` cells, of which `usual` are filled.
    """
    merits = {}
    for index, row in enumerate(rows):
        filled = len(row.filled) - 1 if row.cells[0] == "#" else len(row.filled)
        words = sum(map(is_word, row.at(numeric)))
        fewest = usual if row.cells[0] else usual - 1  # a column of row names may have no name
        if not words and fewest <= filled <= width:  # the first full row
            below = [cell for other in rows[index + 1 :] for cell in other.at(numeric)]
            if not numeric or _numbers_are_names(row.at(numeric), below):
                merits[index] = Merit(True, filled - 1, 0)
            break
        is_full_enough = filled >= max(usual / 2, min(2, usual - 1))
        is_long_comment = filled > width and row.cells[0].startswith("#")
        if words and is_full_enough and not is_long_comment:
            merits[index] = Merit(filled <= width, filled, words)
    return merits


def _recurring_words(row: Row, later: list[Row]) -> int:
    """The number of the row's words that occur again in their column, as a category would."""
    values = {
        pair for other in later if other.cells != row.cells for pair in enumerate(other.cells)
    }
    return sum((column, cell) in values for column, cell in enumerate(row.cells) if is_word(cell))


def find_header(rows: list[Row], numeric: list[int]) -> int:
    """Return the number of the fullest row with words above the data, or `NO_HEADER`."""
    width, usual = mode((len(row.cells), len(row.filled)) for row in lower_half(rows))
    merits = _candidates(rows, numeric, width, usual)
    if not merits:
        return NO_HEADER
    first, *tied = [index for index in merits if merits[index] == max(merits.values())]
    best = [first, *(i for i in tied if not any(map(UNIT.fullmatch, rows[i].cells)))]
    row, later = rows[best[-1]], rows[best[-1] + 1 :]
    recurring = _recurring_words(row, later)
    if not numeric and 2 * recurring > len(row.filled):
        return NO_HEADER
    has_rival_above = row.number - 1 in [rows[i].number for i in best] and len(numeric) < usual
    has_decimals = any(map(DECIMAL.fullmatch, row.at(numeric)))
    is_repeated = not numeric and any(other.cells == row.cells for other in later)
    if recurring or has_rival_above or has_decimals or is_repeated:
        choice = "Give the header's row with header=, or pass header=0 if there is none."
        raise LapexError(f"row {row.number} could be the header or a row of data. {choice}")
    return row.number


def are_units(row: Row, numeric: list[int]) -> bool:
    """Whether a row has only words above the numbers, and only units above any other column."""
    words = [cell for cell in row.at(numeric) if cell != "-"]
    if not words or not all(map(is_word, words)):
        return False
    others = [cell for column, cell in enumerate(row.cells) if column not in numeric]
    # A single word could be a typing error in a row of data, so it too must be a known unit.
    must_be_units = row.cells if len(words) == 1 else others
    return all(map(UNIT.fullmatch, must_be_units))
