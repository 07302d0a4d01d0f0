"""Finds the table in a grid of cells, among titles, units, notes and totals."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import mode
from typing import NamedTuple

import numpy as np
import pandas as pd

from lapex.errors import LapexError
from lapex.user_data.tables.columns import MEASURES, NUMBER, Column, is_word

UNIT = re.compile(rf"|-|{MEASURES}|days?|years?|[(\[].*|[^#\d]*[/%°$€£²³^].*")
TOTAL = re.compile(r"(?i)((grand|sub)[- ]?)?(totals?|sum|gesamt|summe)\b\W*")
SUMMARY = re.compile(rf"{TOTAL.pattern}|(mean|average|avg|median|count|std|stdev|sd|min|max)\W*")
NOTE = re.compile(r"(?i)(sources?|notes?|quelle):|[*†]+\s?[a-z]|#\s|.*:$")


class Row(NamedTuple):
    number: int
    cells: list[str]
    filled: list[str]

    def at(self, columns: list[int]) -> list[str]:
        return [self.cells[i] for i in columns if i < len(self.cells) and self.cells[i]]


def _rows(grid: pd.DataFrame) -> list[Row]:
    texts = [[str(cell) for cell in row if pd.notna(cell)] for row in grid.to_numpy()]
    return [Row(n, row, [*filter(None, row)]) for n, row in zip(grid.index, texts, strict=True)]


def _where(grid: pd.DataFrame, mask: pd.Series | np.ndarray) -> pd.DataFrame:
    """Select rows. Arrow copies every column for that, even if no row is selected."""
    return grid[mask] if mask.any() else grid[:0]


def _numbers_are_names(names: list[str], below: list[str]) -> bool:
    """Whether numbers are years or an even series, and unlike the numbers below them."""
    sizes = [float(digits[0]) for cell in below if (digits := re.search(r"\d+", cell))]
    if len(set(names)) < max(2, len(names)) or not sizes or not "".join(names).isdecimal():
        return False
    values = np.array(names, float)
    are_years = max(abs(values - 2000)) <= 200 < abs(np.median(sizes) - 2000)
    stands_out = names[:3] == ["0", "1", "2"] or (len(names) > 2 and min(values) > 2 * max(sizes))
    is_even = len(set(np.diff(values))) == 1
    is_no_accident = len(names) > 5 or not "".join(below).isdecimal()
    return bool(are_years or (is_even and stands_out and is_no_accident))


def _find_header(rows: list[Row], numeric: list[int]) -> int:
    """Return the number of the fullest row with words above the data, or 0 if there is none."""
    width, usual = mode((len(row.cells), len(row.filled)) for row in rows[len(rows) // 2 :])
    scores = {}
    for index, row in enumerate(rows):
        filled, words = len(row.filled) - (row.cells[0] == "#"), sum(map(is_word, row.at(numeric)))
        if not words and usual - (not row.cells[0]) <= filled <= width:  # the first full row
            below = [cell for other in rows[index + 1 :] for cell in other.at(numeric)]
            if not numeric or _numbers_are_names(row.at(numeric), below):
                scores[index] = True, filled - 1, 0
            break
        if (
            words
            and filled >= max(usual / 2, min(2, usual - 1))
            and (filled <= width or row.cells[0][:1] != "#")
        ):
            scores[index] = filled <= width, filled, words
    if not (found := [index for index in scores if scores[index] == max(scores.values())]):
        return 0
    found[1:] = [i for i in found[1:] if not any(map(UNIT.fullmatch, rows[i].cells))]
    row, later = rows[found[-1]], [other.cells for other in rows[found[-1] + 1 :]]
    values = {pair for cells in later if cells != row.cells for pair in enumerate(cells)}
    recurring = sum(pair in values for pair in enumerate(row.cells) if is_word(pair[1]))
    if not numeric and 2 * recurring > len(row.filled):
        return 0
    has_rival = row.number - 1 in [rows[i].number for i in found] and len(numeric) < usual
    has_decimals = any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in row.at(numeric))
    if recurring or has_rival or has_decimals or (not numeric and row.cells in later):
        choice = "Give the header's row with header=, or pass header=0 if there is none."
        raise LapexError(f"row {row.number} could be the header or a row of data. {choice}")
    return row.number


def _are_units(row: Row, numeric: list[int]) -> bool:
    """Whether a row has only words above the numbers, and only units above any other column."""
    words = [cell for cell in row.at(numeric) if cell != "-"]
    others = [cell for i, cell in enumerate(row.cells) if i not in numeric or len(words) == 1]
    return bool(words) and all(map(is_word, words)) and all(map(UNIT.fullmatch, others))


def _comments_and_headers(body: pd.DataFrame, names: list[str]) -> Iterator[int]:
    """Yield the numbers of the rows that repeat the header, or start with # and don't fit it."""
    labels = body[0].astype("str")
    is_suspect = (labels.eq(names[0]) & (len(names) > 1)) | labels.str.startswith("#")
    for row in _rows(_where(body, is_suspect)):
        is_padded = row.filled == row.cells[:1] and row.cells[0].startswith("# ")
        is_comment = re.match(r"#(?!\d)", row.cells[0]) and len(row.cells) != len(names)
        if is_padded or is_comment or row.cells == names:
            yield row.number


def _is_like_its_neighbours(rows: pd.DataFrame) -> bool:
    """Whether the last row is too small to be a sum. This spares reading whole columns."""
    sizes = rows.apply(pd.to_numeric, errors="coerce").abs()
    return bool((sizes.iloc[-1] <= 2 * sizes[:-1].max()).all())


def _is_total(row: Row, body: pd.DataFrame, numeric: list[int]) -> bool:
    """Whether the row's numbers are the sums, or under a label the means, of those above it."""
    label, labels = row.filled[0], body[row.cells.index(row.filled[0])].astype("str")
    is_summary, has_sum, are_means = SUMMARY.fullmatch(label), False, []
    is_labelled = is_summary or TOTAL.match(label)
    if not is_labelled and _is_like_its_neighbours(body.loc[: row.number, numeric][-50:]):
        return False
    is_subtotal = labels.str.fullmatch(TOTAL.pattern) if is_summary else np.False_
    is_above = (body.index < row.number) & ~is_subtotal
    for column in (i for i in numeric if any(map(NUMBER.fullmatch, row.at([i])))):
        last, rest = (values := Column(body[column]).floats())[row.number], values[is_above]
        is_sum = rest.count() > 1 and np.isclose(last, rest.sum(), rtol=1e-3, atol=0)
        if not (is_sum or is_summary):
            return False
        stands_out = len(rest) >= 5 and abs(last) > 2 * rest.abs().max()
        has_sum |= bool(is_sum and last != 0 and (stands_out or TOTAL.match(label)))
        are_means.append(rest.count() > 1 and np.isclose(last, rest.mean(), rtol=0.01, atol=0))
    return has_sum or bool(is_summary and set(are_means) == {True} and sum(labels == label) == 1)


def _count_footer(body: pd.DataFrame, numeric: list[int], width: int) -> int:
    """Count the rows from the first note or proven total, where no row of data follows it."""
    rows, count, unclear = _rows(body[-50:]), 0, 0
    for place, row in enumerate(rows[:0:-1], 1):
        label, is_apart = row.filled[0], row.number > (above := rows[-place - 1]).number + 1
        fits = len(row.cells) == width and not any(map(is_word, row.at(numeric)))
        is_alone, is_summary = len(row.filled) == 1 and is_word(label), SUMMARY.fullmatch(label)
        is_set_off = NOTE.match(label) or (is_apart and not any(map(NUMBER.fullmatch, row.cells)))
        is_misplaced = is_summary and (label in row.at(numeric) or len(row.cells) != width)
        is_note = (is_alone and is_set_off) if fits else (is_alone or is_set_off or is_misplaced)
        if is_note or _is_total(row, body, numeric):
            count = place
        elif not (is_alone or is_summary):
            break
        elif is_summary and (TOTAL.match(label) or is_apart or TOTAL.match(above.filled[0])):
            unclear = place if sum(label in other.cells for other in rows) == 1 else unclear
    if unclear > count:
        cause = f"row {rows[-unclear].number} could be a total or a row of data."
        raise LapexError(f"{cause} Skip it with footer={unclear}, or keep it with footer={count}.")
    return count


def _note(action: str, grid: pd.DataFrame) -> list[str]:
    shown = [f"row {row.number} ('{' '.join(row.filled)[:40]}')" for row in _rows(grid[:5])]
    more = f" and {len(grid) - 5} more" * (len(grid) > 5)
    return [f"{action}: {', '.join(shown)}{more}."] if shown else []


def _with_names(body: pd.DataFrame, names: list[str], header: int) -> pd.DataFrame:
    named = max((index + 1 for index, name in enumerate(names) if name), default=1)
    is_long = body.iloc[:, len(names) :].fillna("").ne("").any(axis=1)
    if faulty := _rows(_where(body, body[named - 1].isna() | is_long)[:1]):
        cause = f"row {faulty[0].number} has {len(faulty[0].cells)} cells, and the header has"
        raise LapexError(f"{cause} {named}. Fix the row, or skip rows with header= or footer=.")
    kept = [i for i, name in enumerate(names) if name or body[i].fillna("").ne("").any()]
    names = [" ".join(names[i].removeprefix("# ").split()) or f"column_{i + 1}" for i in kept]
    if (count := names.count(name := mode(names))) > 1:
        cause = f"row {header} has {count} columns called '{name}'."
        raise LapexError(f"{cause} Rename one, or give the header's row with header=.")
    return body[kept].set_axis(names, axis=1)


def cut_table(
    grid: pd.DataFrame, header: int | None, footer: int | None, notes: list[str]
) -> pd.DataFrame:
    """Return the cells by row number and column name. `notes` gains what was left out."""
    if not (grid.iloc[:, :1].fillna("").ne("").all(axis=None) and grid.shape[1]):
        grid = grid[(grid.notna() & grid.ne("")).any(axis=1)]
    if not (rows := _rows(grid[:200])):
        raise LapexError("it is empty.")
    if header and header not in grid.index:
        raise LapexError(f"header={header} is given, and that row is blank or past the end.")
    cells = [pair for row in rows[len(rows) // 2 :] for pair in enumerate(row.cells)]
    words = Counter(column for column, cell in cells if is_word(cell))
    numeric = sorted(Counter(column for column, cell in cells if NUMBER.fullmatch(cell)) - words)
    if start := _find_header(rows, numeric) if header is None else header:
        first, body = _rows(grid.loc[start:start])[0], grid.loc[start + 1 :]
        if not (header or any(map(is_word, first.at(numeric)))):
            notes.append(f"Row {start} is the header. If it is data, pass header=0.")
    else:
        wide = (row for row in rows if len(row.cells) >= len(rows[len(rows) // 2].cells))
        data = (row for row in wide if not any(map(is_word, row.at(numeric))))
        first = rows[0] if header == 0 else next(data, rows[0])
        body = grid.loc[first.number :]
        notes.append("It has no header, so its columns are called column_1, column_2 and so on.")
    notes += _note("Skipped above the table", grid.loc[: first.number - 1])
    names = [cell if start else f"column_{i}" for i, cell in enumerate(first.cells, 1)]
    if not (top := _rows(body[:3])):
        raise LapexError("it has a header and no rows.")
    if names[0] == "#" and len(top[0].cells) == len(names) - 1:
        names = names[1:]  # NumPy writes its header as a comment
    elif all(r.cells[0] == str(i) and len(r.filled) > len(names) > 1 for i, r in enumerate(top, 1)):
        names = ["", *names]  # R gives its row numbers no header cell
    extras = [top[0].number] if start and len(top) > 2 and _are_units(top[0], numeric) else []
    extras += _comments_and_headers(body, names)
    data = body.drop(extras) if extras else body
    if footer is None and len(names) > 1:
        footer = _count_footer(data, numeric, len(names))
    if (footer := footer or 0) >= len(data):
        raise LapexError("it has a header and no rows.")
    extras, data = sorted([*extras, *data.index[len(data) - footer :]]), data[: len(data) - footer]
    notes += _note(
        "Skipped as units, notes, totals or headers", _where(body, body.index.isin(extras))
    )
    if 0 not in numeric:
        subtotals = _where(data, data[0].astype("str").str.fullmatch(TOTAL.pattern))
        notes += _note("Kept as data, so delete them if they are subtotals", subtotals)
    return _with_names(data, names, start)
