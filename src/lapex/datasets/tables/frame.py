"""Finds the header among title rows, and the body among footers."""

import re
from collections import Counter

import pandas as pd

from lapex.datasets.tables.delimited import Row
from lapex.datasets.tables.files import Sheet
from lapex.datasets.tables.values import GAPS, NUMBER_LIKE
from lapex.errors import LapexError

SEARCHED_ROWS, SAMPLE_ROWS = 60, 100
SUMMARY = re.compile(r"((grand|sub) ?)?(totals?|sum|mean|average|gesamt|summe):?", re.IGNORECASE)


def _is_number(cell: str) -> bool:
    return bool(NUMBER_LIKE.fullmatch(cell))


def _is_word(cell: str) -> bool:
    return cell.lower() not in GAPS and not _is_number(cell)


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _at(row: Row, columns: list[int]) -> list[str]:
    return [row.cells[column] for column in columns if column < len(row.cells)]


def _are_labels(cells: list[str], below: list[list[str]]) -> bool:
    """Whether whole numbers name their columns: years, or 0, 1, 2 …, unlike the rows below."""
    if not all(cell.isdecimal() for cell in cells) or len(set(cells)) < len(cells):
        return False
    numbers = [int(cell) for cell in cells]
    if len(cells) > 2 and numbers in ([*range(len(cells))], [*range(1, len(cells) + 1)]):
        return True

    def is_year(cell: str) -> bool:
        return cell.isdecimal() and 1800 <= int(cell) <= 2200

    return all(map(is_year, cells)) and sum(all(map(is_year, r)) for r in below) <= len(below) / 2


def _find_header(rows: list[Row]) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row holds names."""
    sample = rows[max(len(rows) // 2, len(rows) - SAMPLE_ROWS) :]
    width = max(len(row.cells) for row in sample)
    columns = [[cell for row in sample for cell in _at(row, [c])] for c in range(width)]
    numeric = [c for c, v in enumerate(columns) if sum(map(_is_number, v)) > sum(map(_is_word, v))]
    usual = Counter(map(_filled, sample)).most_common(1)[0][0]

    best, best_score, first_data = None, (0, 0), 0
    for index, row in enumerate(rows[:SEARCHED_ROWS]):
        cells = _at(row, numeric)
        words = sum(map(_is_word, cells))
        if not words and any(map(_is_number, cells)) and _filled(row) >= min(usual, 3):
            below = [_at(other, numeric) for other in rows[index + 1 : index + SAMPLE_ROWS]]
            is_named = best is not None and best_score[0] >= _filled(row) - 1 > 0
            if not is_named and _are_labels(cells, below):
                return index, True
            first_data = index
            if is_named or _filled(row) >= usual:
                break
        # Of equals the first is the header, and the rest units or faults, unless a blank row
        # sets the first apart as a title.
        score = _filled(row), words
        follows_blank = index and row.number > rows[index - 1].number + 1
        if (words or not numeric) and (
            score > best_score or (score == best_score and follows_blank)
        ):
            best, best_score = index, score
        if not numeric and _filled(row) >= usual:
            break
    is_title = best is None or 2 * best_score[0] < usual or best_score[0] == 1 < usual - 1
    return (first_data, False) if is_title or best is None else (best, True)


def _are_units(body: list[Row]) -> bool:
    """Whether the first row has only short words, and some of them stand above numbers."""
    if len(body) < 3 or any(len(cell) > 20 or _is_number(cell) for cell in body[0].cells):
        return False
    if any(cell and cell in row.cells for cell in body[0].cells for row in body[1:SAMPLE_ROWS]):
        return False  # a row of data with gaps or slips
    pairs = zip(body[0].cells, body[1].cells, body[-1].cells, strict=False)
    above = [unit for unit, below, last in pairs if _is_number(below) and _is_number(last)]
    return any(above) and not any(
        unit[:1].isdecimal() or unit.lower() in GAPS - {"", "-"} for unit in above
    )


def _quoted(rows: list[Row]) -> str:
    shown = [f"row {row.number} ('{' '.join(filter(None, row.cells))[:40]}')" for row in rows[:5]]
    return ", ".join(shown) + (f" and {len(rows) - 5} more" if len(rows) > 5 else "")


def _end_of_data(body: list[Row], width: int) -> int:
    """Where the totals and footnotes start."""
    end = len(body)
    for index in reversed(range(1, len(body))):
        row, first = body[index], next(filter(None, body[index].cells))
        if SUMMARY.fullmatch(first) and sum(first in other.cells for other in body) == 1:
            end = index
        elif _filled(row) > 1 or not _is_word(row.cells[0]) or first[0].isdecimal():
            break
        # One name and no numbers may as well be a row with gaps, unless something sets it apart.
        elif (
            len(row.cells) < width
            or row.number > body[index - 1].number + 1
            or _is_number(body[0].cells[0])
            or ":" in first
        ):
            end = index
    return end


def _split_off_extras(body: list[Row], names: list[str]) -> tuple[list[Row], list[Row]]:
    """The data, and the rest: repeated headers, comments, footnotes and totals at the end."""
    is_wide = sum(map(bool, names)) > 1
    end = _end_of_data(body, len(names)) if is_wide else len(body)
    data: list[Row] = []
    extras: list[Row] = []
    for row in body[:end]:
        is_comment = row.cells[0].startswith("#") and (
            len(row.cells) != len(names) or _filled(row) == 1
        )
        (extras if is_comment or (row.cells == names and is_wide) else data).append(row)
    return data, extras + body[end:]


def _check_widths(body: list[Row], names: list[str]) -> list[list[str]]:
    """Each row's cells, as many as there are names. Only empty cells may be lacking or extra."""
    named = max((index + 1 for index, name in enumerate(names) if name), default=len(names))
    for row in body:
        if len(row.cells) < named or any(row.cells[len(names) :]):
            raise LapexError(
                f"row {row.number} has {len(row.cells)} cells, and the header has {named}. Is the "
                "row cut short, or does a cell hold the separator without quotes around it?"
            )
    return [(row.cells + [""] * len(names))[: len(names)] for row in body]


def text_frame(sheet: Sheet, header: int | None) -> tuple[pd.DataFrame, list[str]]:
    """The cells by row number and column name, and notes on what was left out."""
    rows, notes = sheet.rows, []
    if not rows:
        raise LapexError("it is empty.")
    if header:
        start, is_named = sum(row.number < header for row in rows), True
        if start == len(rows) or rows[start].number != header:
            raise LapexError(f"header={header} is given, and that row is blank or past the end.")
    elif sheet.has_header:
        start, is_named = 0, True
    else:
        start, is_named = (0, False) if header == 0 else _find_header(rows)
    if start:
        notes.append(f"Skipped above the table: {_quoted(rows[:start])}.")
    names, body = rows[start].cells, rows[start + is_named :]
    if not is_named:
        names = [f"column_{index + 1}" for index in range(len(names))]
        notes.append("It has no header, so its columns are called column_1, column_2 and so on.")
    elif names[0] == "#" and body and len(body[0].cells) == len(names) - 1:
        names = names[1:]  # NumPy writes its header as a comment
    if is_named and _are_units(body):
        notes.append(f"Skipped as units: {_quoted(body[:1])}.")
        body = body[1:]
    body, extras = _split_off_extras(body, names)
    if extras:
        notes.append(f"Skipped as notes, totals or repeated headers: {_quoted(extras)}.")
    if not body:
        raise LapexError("it has a header and no rows.")
    has_row_names = all(len(row.cells) == len(names) + 1 and row.cells[-1] for row in body)
    if has_row_names and [row.cells[0] for row in body] == [str(i + 1) for i in range(len(body))]:
        names = ["", *names]  # R gives its row numbers no header cell
    frame = pd.DataFrame(_check_widths(body, names), [row.number for row in body], dtype="str")

    kept = [index for index, name in enumerate(names) if name or (frame[index] != "").any()]
    tidy = [" ".join(names[i].removeprefix("# ").split()) or f"column_{i + 1}" for i in kept]
    for name in tidy:
        if tidy.count(name) > 1:
            raise LapexError(
                f"row {rows[start].number} has {tidy.count(name)} columns called '{name}'. Rename "
                "one or, if that row isn't the header, give the header's row with header=."
            )
    return frame[kept].set_axis(tidy, axis=1), notes
