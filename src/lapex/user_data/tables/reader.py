"""Reads a user's file as a data frame, with notes on all that was assumed or left out."""

import csv
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from lapex.records import PathLike
from lapex.support.errors import LapexError, suggest, unknown
from lapex.user_data.tables.columns import GAPS, Column, folded
from lapex.user_data.tables.dates import REMEDY, DateOptions, Order
from lapex.user_data.tables.files import read_cells
from lapex.user_data.tables.layout import cut_table

Style = dict[str, Any]
Names = str | Sequence[str]
DECIMALS = {"point": ".", ".": ".", "comma": ",", ",": ",", None: None, "": None}
FEW_VALUES = 10
"""A column with no more different numbers than this may be meant as classes."""
NEVER_CLASSES = {"na", "n/a", "n.a.", "#n/a", "<na>", "nan", "?"}


class TableFile:
    def __init__(
        self,
        path: PathLike,
        sheet: str | None = None,
        header: int | None = None,
        encoding: str | None = None,
        delimiter: str = "",
        footer: int | None = None,
    ) -> None:
        self.path, self.styles = path, dict[str, Style]()
        with self.named_in_errors():
            file = Path(path).expanduser()
            cells, note, self.delimiter = read_cells(file, sheet, encoding, delimiter)
            self.notes, self.has_schema = [note], cells.columns.dtype == "str"
            self.cells = cells if self.has_schema else cut_table(cells, header, footer, self.notes)

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """Put the file's path in front of the message of any `LapexError`."""
        try:
            yield
        except LapexError as error:
            raise LapexError(f"{self.path}: {error}") from None

    def find(self, wanted: Names) -> list[str]:
        """The columns that these names mean, whatever their letter case and spacing."""
        names, found = list(self.cells), []
        if isinstance(wanted, str):
            is_one = "," not in wanted or folded(wanted) in map(folded, names)
            listed = wanted[1:-1] if wanted.startswith("[") and wanted.endswith("]") else wanted
            wanted = [wanted] if is_one else next(csv.reader([listed]))
        for name in map(str, wanted):
            matches = [name] if name in names else [n for n in names if folded(n) == folded(name)]
            if len(matches) > 1:
                options = " or ".join(map(repr, matches))
                raise LapexError(f"{self.path}: '{name}' may mean the column {options}.")
            if not matches:
                shown = [*names[:30], "…"] if len(names) > 30 else names
                raise LapexError(
                    f"{self.path}: there is no column '{name}'. {suggest(name, names)} The columns "
                    f"are {', '.join(shown)}. If those aren't its names, give the header's row "
                    "with header=."
                )
            found += matches
        return list(dict.fromkeys(found))

    def is_keyword(self, given: Names | None, word: str) -> bool:
        """Whether a key's value is this word, and not the name of a column."""
        is_word = isinstance(given, str) and folded(given) == word
        return is_word and word not in map(folded, self.cells)

    def holds_words(self, name: str) -> bool:
        """Whether most cells are words: they start with a letter or have no digit."""
        cells = self.cells[name].dropna().astype("str")
        cells = cells[~cells.isin(GAPS)]
        is_word = cells.str.match(r"[^\W\d]") | ~cells.str.contains(r"\d")
        return is_word.mean() > 0.5 and cells[~is_word].nunique() <= FEW_VALUES

    def labels(self, column: pd.Series) -> pd.Series:
        """Clean a text column of class labels. `None` and `-` may be classes, and 1.0 becomes 1."""
        words = column.astype("str").str.replace(r"^(-?\d+)[.,]0$", r"\1", regex=True)
        if (is_gap := words.str.lower().isin(NEVER_CLASSES)).any():
            self.notes.append(f"In '{column.name}', '{words[is_gap].iloc[0]}' counts as a gap.")
        return self._respelt(words.mask(is_gap))

    def _respelt(self, words: pd.Series) -> pd.Series:
        """Give words that differ only in case, spacing or a full stop their commonest spelling."""
        usual, counts = dict[str, str](), words.value_counts()[:10_000]
        long = [word for word in counts.index if len(word) > 2 or folded(word) == "no"]
        spellings = {word: usual.setdefault(folded(word).removesuffix("."), word) for word in long}
        changes = [f"'{old}' is read as '{new}'" for old, new in spellings.items() if old != new]
        if changes:
            others = len(changes) - 1
            more = f", and {others} more spellings are merged" if others else ""
            self.notes.append(f"In '{words.name}', {changes[0]}{more}.")
        return words.map(spellings).fillna(words).astype("str") if changes else words

    def _numbers(
        self, column: Column, decimal: str | None, known: str | None, remedy: str
    ) -> pd.Series:
        """Parse numbers. For a cell like 1,234 the `known` mark decides, or else the delimiter."""
        mark, name = decimal or known, column.cells.name
        if not decimal and len(column.marks) == 1:
            mark = column.marks[0]
        elif not mark and len(column.marked):
            has_comma = "," in column.marked.iloc[0]
            is_unclear = self.delimiter == ";" or (has_comma and self.delimiter != ",")
            cause = "may hold decimals or thousands. Say which: decimal=point or decimal=comma."
            column.refuse(column.marked.notna() & is_unclear, cause)
            self.notes.append(f"'{name}' is read with decimal points. If not, pass decimal=comma.")
        values = column.numbers(mark or ".", remedy)
        self.notes += [f"'{name}' is in {column.style['unit']}."] if "unit" in column.style else []
        return values

    def parse(
        self,
        names: Sequence[str],
        decimal: str | None = None,
        text: Sequence[str] = (),
        numbers: Sequence[str] = (),
        like: dict[str, Style] | None = None,
        dates: DateOptions | None = None,
    ) -> pd.DataFrame:
        """Parse the named columns. Those in `text` and `numbers` must be of that kind.

        `like` holds the `styles` of the training table's columns, which settle ambiguous cells.
        """
        if decimal not in DECIMALS:
            raise unknown("decimal mark", decimal, ["point", "comma"])
        with ThreadPoolExecutor(os.cpu_count()) as pool:  # Arrow parses numbers outside the GIL
            found = pool.map(Column, [cells for _, cells in self.cells.items()])
            columns = dict(zip(self.cells, found, strict=True))
        marks = {c.marks[0] for c in columns.values() if c.is_numeric and len(c.marks) == 1}
        proven, parsed = marks.pop() if self.delimiter and len(marks) == 1 else None, {}
        with self.named_in_errors():
            for name in names:
                column, style = columns[name], (like or {}).get(name, {})
                self.styles[name] = column.style
                is_wanted = name in numbers and not (like and column.is_clock)
                if name in text or (not (is_wanted or decimal) and self._holds_codes(column)):
                    parsed[name] = column.text().astype("category")
                elif is_wanted or column.is_numeric:
                    remedy = "This column must hold numbers." if is_wanted else REMEDY
                    if is_wanted and not like:
                        remedy += " For classes, pass task=classification."
                    known = proven or style.get("mark")
                    parsed[name] = self._numbers(column, DECIMALS[decimal], known, remedy)
                else:
                    parsed[name] = self._not_numbers(column, dates or DateOptions(), style)
        return pd.DataFrame(parsed, self.cells.index, copy=False)

    def _holds_codes(self, column: Column) -> bool:
        """Whether digits are text, because a schema says so or a workbook has leading zeros."""
        if self.delimiter or not column.is_numeric:
            return False
        if is_text := column.written.str.match("." if self.has_schema else r"0\d").any():
            self.notes.append(f"'{column.cells.name}' is stored as text. decimal= parses it.")
        return is_text

    def _not_numbers(self, column: Column, dates: DateOptions, style: Style) -> pd.Series:
        if column.cells.dtype not in (object, "str"):
            return column.cells
        if order := style.get("date_order"):
            dates = dates.changed(date_order=order)
        is_stored_as_text = self.has_schema and column.cells.dtype == "str"
        times = None if is_stored_as_text else column.times(dates)
        if times is None:
            return self._respelt(column.text())
        if column.is_clock:
            example = (
                "1:30:00 is read as 1.5"
                if dates.short_times == "minutes"
                else "8:15 is read as 8.25"
            )
            self.notes.append(f"'{column.cells.name}' holds times, so {example}.")
        return times


def read_table(
    path: PathLike,
    *,
    sheet: str | None = None,
    header: int | None = None,
    footer: int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    text: Names = (),
    drop: Names = (),
    date_order: Order | None = None,
    first_year: int | None = None,
    short_times: str | None = None,
) -> pd.DataFrame:
    """Read a table from a file. docs/tables.md lists the formats and explains the arguments.

    `attrs["notes"]` of the result says what was assumed and skipped.
    """
    file = TableFile(path, sheet, header, encoding, footer=footer)
    names = list(file.cells.columns.drop(file.find(drop)))
    dates = DateOptions.parse(
        {"date_order": date_order, "first_year": first_year, "short_times": short_times}
    )
    frame = file.parse(names, decimal, file.find(text), dates=dates).reset_index(drop=True)
    frame.attrs["notes"] = file.notes
    return frame
