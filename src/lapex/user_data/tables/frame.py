"""Cuts a sheet down to its table, as a frame of text."""

import pandas as pd

from lapex.errors import LapexError
from lapex.user_data.tables.cells import TYPED, is_word
from lapex.user_data.tables.delimited import Row
from lapex.user_data.tables.files import Sheet
from lapex.user_data.tables.footer import TOTAL, end_of_data
from lapex.user_data.tables.header import are_units, find_header


def _quoted(rows: list[Row]) -> str:
    shown = [f"row {row.number} ('{' '.join(filter(None, row.cells))[:40]}')" for row in rows[:5]]
    return ", ".join(shown) + (f" and {len(rows) - 5} more" if len(rows) > 5 else "")


def _split_off_extras(body: list[Row], names: list[str]) -> tuple[list[Row], list[Row]]:
    """Separate the data rows from repeated headers, comments, footnotes and final totals."""
    is_wide = sum(map(bool, names)) > 1
    end = end_of_data(body, len(names)) if is_wide else len(body)
    data: list[Row] = []
    extras: list[Row] = []
    for row in body[:end]:
        is_misshapen = len(row.cells) != len(names) or row.filled == 1
        is_comment = row.cells[0].startswith("#") and is_misshapen
        (extras if is_comment or (row.cells == names and is_wide) else data).append(row)
    return data, extras + body[end:]


def _check_widths(body: list[Row], names: list[str]) -> list[list[str]]:
    """Pad or cut each row to the header's width. Only empty cells may be missing or extra."""
    named = max((index + 1 for index, name in enumerate(names) if name), default=len(names))
    for row in body:
        if len(row.cells) < named or any(row.cells[len(names) :]):
            raise LapexError(
                f"row {row.number} has {len(row.cells)} cells, and the header has {named}. Is the "
                "row cut short, or does a cell hold the separator without quotes around it? If the "
                "header was mistaken, give its row with header=."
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
        start, is_named = (0, False) if header == 0 else find_header(rows)
    if start:
        notes.append(f"Skipped above the table: {_quoted(rows[:start])}.")
    names = [cell.removeprefix(TYPED) for cell in rows[start].cells]
    body = rows[start + is_named :]
    if is_named and not any(map(is_word, names)):
        notes.append(f"Row {rows[start].number} is the header. If it is data, pass header=0.")
    if not is_named:
        names = [f"column_{index + 1}" for index in range(len(names))]
        notes.append("It has no header, so its columns are called column_1, column_2 and so on.")
    elif names[0] == "#" and body and len(body[0].cells) == len(names) - 1:
        names = names[1:]  # NumPy writes its header as a comment
    if is_named and are_units(body):
        notes.append(f"Skipped as units: {_quoted(body[:1])}.")
        body = body[1:]
    body, extras = _split_off_extras(body, names)
    if extras:
        notes.append(f"Skipped as notes, totals or repeated headers: {_quoted(extras)}.")
    if totals := [row for row in body if TOTAL.fullmatch(row.cells[0])]:
        notes.append(f"Kept as data, so delete them if they are subtotals: {_quoted(totals)}.")
    if not body:
        raise LapexError("it has a header and no rows.")
    has_row_names = len(names) > 1 and all(
        len(row.cells) == len(names) + 1 and row.cells[-1] for row in body
    )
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
