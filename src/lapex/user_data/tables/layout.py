"""Finds the table in a grid of cells, among titles, units, notes and totals."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import mode

import pandas as pd

from lapex.support.errors import LapexError
from lapex.user_data.tables.columns import NUMBER, is_word
from lapex.user_data.tables.footer import TOTAL, count_footer
from lapex.user_data.tables.header import NO_HEADER, are_units, find_header
from lapex.user_data.tables.rows import Row, lower_half, rows_of, where
from lapex.user_data.tables.subtotals import find_subtotals

FIRST_ROWS = 200
"""The header and the kinds of the columns are judged on this many rows."""
MOST_QUOTED_ROWS = 5


def _without_blank_rows(grid: pd.DataFrame) -> pd.DataFrame:
    has_full_first_column = grid.shape[1] and grid.iloc[:, 0].fillna("").ne("").all()
    if has_full_first_column:  # this spares looking at every cell
        return grid
    return grid[(grid.notna() & grid.ne("")).any(axis=1)]


def _numeric_columns(rows: list[Row]) -> list[int]:
    """The columns that hold more numbers than words."""
    cells = [pair for row in lower_half(rows) for pair in enumerate(row.cells)]
    numbers = Counter(column for column, cell in cells if NUMBER.fullmatch(cell))
    words = Counter(column for column, cell in cells if is_word(cell))
    return sorted(numbers - words)


def _first_row_of_data(rows: list[Row], numeric: list[int]) -> Row:
    width = len(lower_half(rows)[0].cells)
    data = (row for row in rows if len(row.cells) >= width and not row.has_word_at(numeric))
    return next(data, rows[0])


def _aligned_names(names: list[str], top: list[Row], body: pd.DataFrame) -> list[str]:
    """Give the header one cell for each column. `top` has the first rows below it."""
    if names[0] == "#" and len(top[0].cells) == len(names) - 1:
        return names[1:]  # NumPy writes its header as a comment
    are_numbered = all(row.cells[0] == str(number) for number, row in enumerate(top, 1))
    are_wider = all(len(row.cells) > len(names) for row in top)
    # A delimiter at the end of each line adds a cell too, but one that is always empty.
    if are_numbered and are_wider and len(names) > 1 and body[len(names)].fillna("").ne("").any():
        return ["", *names]  # R gives its row numbers no header cell
    return names


def _comments_and_headers(body: pd.DataFrame, names: list[str]) -> Iterator[int]:
    """Yield the numbers of the rows that repeat the header, or start with # and don't fit it."""
    labels = body[0].astype("str")
    is_suspect = labels.str.startswith("#")
    if len(names) > 1:
        is_suspect |= labels.eq(names[0])
    for row in rows_of(where(body, is_suspect)):
        is_padded = row.filled == row.cells[:1] and row.cells[0].startswith("# ")
        is_comment = re.match(r"#(?!\d)", row.cells[0]) and len(row.cells) != len(names)
        if is_padded or is_comment or row.cells == names:
            yield row.number


def _note(action: str, grid: pd.DataFrame) -> list[str]:
    """A sentence that quotes the grid's rows, in a list that is empty if there are none."""
    rows = rows_of(grid[:MOST_QUOTED_ROWS])
    if not rows:
        return []
    quoted = ", ".join(f"row {row.number} ('{' '.join(row.filled)[:40]}')" for row in rows)
    more = f" and {len(grid) - len(rows)} more" if len(grid) > len(rows) else ""
    return [f"{action}: {quoted}{more}."]


def _check_widths(body: pd.DataFrame, names: list[str]) -> None:
    named = max((index + 1 for index, name in enumerate(names) if name), default=1)
    is_short = body[named - 1].isna()
    is_long = body.iloc[:, len(names) :].fillna("").ne("").any(axis=1)
    if faulty := rows_of(where(body, is_short | is_long)[:1]):
        raise LapexError(
            f"row {faulty[0].number} has {len(faulty[0].cells)} cells, and the header has {named}. "
            "Fix the row, or skip rows with header= or footer=."
        )


def _with_names(body: pd.DataFrame, names: list[str], header: int) -> pd.DataFrame:
    """Name the columns, and leave out those that have neither a name nor a value."""
    kept = [i for i, name in enumerate(names) if name or body[i].fillna("").ne("").any()]
    names = [" ".join(names[i].removeprefix("# ").split()) or f"column_{i + 1}" for i in kept]
    commonest = mode(names)
    if (count := names.count(commonest)) > 1:
        raise LapexError(
            f"row {header} has {count} columns called '{commonest}'. Rename one, or give the "
            "header's row with header=."
        )
    return body[kept].set_axis(names, axis=1)


def _data_rows(
    rows: pd.DataFrame, footer: int | None, numeric: list[int], width: int
) -> pd.DataFrame:
    """Leave out the subtotals and the footer."""
    rows = rows[: max(0, len(rows) - (footer or 0))]
    sums_all = find_subtotals(rows, numeric)
    subtotals = list(sums_all)
    if footer is None and width > 1:
        # A grand total stays for now, since it proves that the rows below it are the footer.
        has_grand_total = subtotals and sums_all[subtotals[-1]]
        if dropped := subtotals[:-1] if has_grand_total else subtotals:
            rows = rows.drop(dropped)
        rows = rows[: len(rows) - count_footer(rows, numeric, width)]
    if subtotals:
        rows = rows.drop(subtotals, errors="ignore")
    if rows.empty:
        raise LapexError("it has a header and no rows.")
    return rows


def cut_table(
    grid: pd.DataFrame, header: int | None, footer: int | None, notes: list[str]
) -> pd.DataFrame:
    """Return the cells by row number and column name. `notes` gains what was left out."""
    grid = _without_blank_rows(grid)
    rows = rows_of(grid[:FIRST_ROWS])
    if not rows:
        raise LapexError("it is empty.")
    if header and header not in grid.index:
        raise LapexError(f"header={header} is given, and that row is blank or past the end.")
    numeric = _numeric_columns(rows)

    header_row = find_header(rows, numeric) if header is None else header
    has_header = header_row != NO_HEADER
    if has_header:
        (first,) = rows_of(grid.loc[header_row:header_row])
        names, body = first.cells, grid.loc[header_row + 1 :]
        if header is None and not first.has_word_at(numeric):
            notes.append(f"Row {header_row} is the header. If it is data, pass header=0.")
    else:
        first = _first_row_of_data(rows, numeric) if header is None else rows[0]
        names = [f"column_{index + 1}" for index in range(len(first.cells))]
        body = grid.loc[first.number :]
        notes.append("It has no header, so its columns are called column_1, column_2 and so on.")
    notes += _note("Skipped above the table", grid.loc[: first.number - 1])

    top = rows_of(body[:3])
    if not top:
        raise LapexError("it has a header and no rows.")
    names = _aligned_names(names, top, body)
    has_units = has_header and len(top) > 2 and are_units(top[0], numeric)
    skipped = [top[0].number] if has_units else []
    skipped += _comments_and_headers(body, names)
    data = _data_rows(body.drop(skipped) if skipped else body, footer, numeric, len(names))

    skipped_rows = where(body, ~body.index.isin(data.index))
    notes += _note("Skipped as units, notes, totals or headers", skipped_rows)
    if 0 not in numeric:
        labelled = where(data, data[0].astype("str").str.fullmatch(TOTAL.pattern))
        notes += _note("Kept as data, since they aren't the sums of the rows above", labelled)
    _check_widths(data, names)
    return _with_names(data, names, header_row)
