"""Splits text into cells, and finds what separates them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lapex.errors import LapexError

NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
"""Delimiters in order of preference. The later ones also occur inside numbers and names."""
SAMPLE_LINES = 300


class Row(NamedTuple):
    number: int
    """The row's number as an editor or a spreadsheet shows it."""
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    def at(self, columns: list[int]) -> list[str]:
        return [self.cells[column] for column in columns if column < len(self.cells)]


def lines_of(text: str) -> list[str]:
    lines = io.StringIO(text, newline=None).readlines()
    if lines and re.fullmatch(r'"?sep=."?\s*', lines[0]):  # a hint for Excel
        lines[0] = "\n"
    return lines


def split(lines: list[str], delimiter: str) -> Iterator[Row]:
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    reader, done = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    try:
        for cells in reader:
            if reader.line_num > done + 1:  # a stray quote would swallow the rows below it
                record = lines[done : reader.line_num]
                next(csv.reader(record, delimiter=delimiter, skipinitialspace=True, strict=True))
                if any(cell.startswith(delimiter) and "\n" in cell for cell in cells):
                    raise csv.Error  # two lone quotes (ditto marks) were read as a pair
            if any(stripped := [cell.strip() for cell in cells]):
                yield Row(done + 1, stripped)
            done = reader.line_num
    except csv.Error:
        raise LapexError(f"row {done + 1} opens a quote (\") that isn't closed.") from None


def _delimiter_score(lines: list[str], delimiter: str) -> tuple[float, int]:
    """Return how many rows below any titles have the commonest width, and that width."""
    rows: list[Row] = []
    with suppress(LapexError):
        rows.extend(split(lines, delimiter))
    widths = [len(row.cells) for row in rows]
    width = Counter(reversed(widths)).most_common(1)[0][0] if widths else 0
    if width < 2:
        return 0, 1
    first = next((i for i in range(len(rows)) if set(widths[i : i + 3]) == {width}), 0)
    # Numbers with decimal commas and spaces between them split evenly at either.
    are_numbers = all(re.fullmatch(r"[-+]?[\d,]*\d", cell) for cell in rows[-1].cells)
    return widths[first:].count(width) + (delimiter == " " and are_numbers) / 2, width


def find_delimiter(lines: list[str]) -> tuple[str, int]:
    """The delimiter, and the number of columns that it gives."""
    found = {delimiter: _delimiter_score(lines[:SAMPLE_LINES], delimiter) for delimiter in NAMES}
    best = max(found, key=lambda delimiter: found[delimiter][0])
    return best, found[best][1]
