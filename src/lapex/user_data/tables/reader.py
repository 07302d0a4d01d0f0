"""Reads a user's file as a data frame, with notes on all that was assumed or left out."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from lapex.errors import LapexError, suggest, unknown
from lapex.records import PathLike
from lapex.user_data.tables.cells import folded
from lapex.user_data.tables.dates import clock_times, dates
from lapex.user_data.tables.files import open_sheet
from lapex.user_data.tables.footer import ends_in_a_summary
from lapex.user_data.tables.frame import text_frame
from lapex.user_data.tables.values import REMEDY, Column, respellings

Names = str | Sequence[str]
"""Column names, as a list or with commas between them."""

DECIMALS = {"point": ".", ".": ".", "comma": ",", ",": ","}
LISTED_COLUMNS = 30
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
    ) -> None:
        self.path = path
        with self.named_in_errors():
            opened = open_sheet(Path(path).expanduser(), sheet, encoding, delimiter)
            self.cells, notes = text_frame(opened, header)
        self.delimiter, self.notes = opened.delimiter, [opened.note, *notes]
        self.styles: dict[str, dict[str, Any]] = {}
        """The `Column.style` of each column that has been parsed."""

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """Put the file's path in front of the message of any `LapexError`."""
        try:
            yield
        except LapexError as error:
            raise LapexError(f"{self.path}: {error}") from None

    def _matches(self, name: str) -> list[str]:
        if name in self.cells:
            return [name]
        return [column for column in self.cells if folded(column) == folded(name)]

    def find(self, wanted: Names) -> list[str]:
        """The columns that these names mean, whatever their letter case and spacing."""
        if isinstance(wanted, str):
            is_one = self._matches(wanted) or "," not in wanted
            is_list = wanted.startswith("[") and wanted.endswith("]")
            wanted = [wanted] if is_one else next(csv.reader([wanted[1:-1] if is_list else wanted]))
        found = []
        for name in map(str, wanted):
            matches = self._matches(name)
            if len(matches) > 1:
                options = " or ".join(f"'{match}'" for match in matches)
                raise LapexError(f"{self.path}: '{name}' may mean the column {options}.")
            if not matches:
                names = list(self.cells)
                more = ", …" * (len(names) > LISTED_COLUMNS)
                raise LapexError(
                    f"{self.path}: there is no column '{name}'. {suggest(name, names)} The columns "
                    f"are {', '.join(names[:LISTED_COLUMNS])}{more}. If those aren't its names, "
                    "give the header's row with header=."
                )
            found += matches
        return list(dict.fromkeys(found))

    def _proven_mark(self, columns: Iterable[Column]) -> str | None:
        """Return a text file's decimal mark, if its columns allow only one."""
        proven = {c.marks[0] for c in columns if c.is_numeric and len(c.marks) == 1}
        return proven.pop() if self.delimiter and len(proven) == 1 else None

    def _numbers(
        self, column: Column, decimal: str | None, known: str | None, remedy: str
    ) -> pd.Series:
        """Parse numbers. For a cell like 1,234 the `known` mark decides, or else the delimiter."""
        by_format = {";": {}, ",": {".": ".", ",": "."}}.get(self.delimiter, {".": "."})
        values = column.numbers(decimal, dict.fromkeys(".,", known) if known else by_format, remedy)
        name = column.cells.name
        if "mark" in column.style and len(column.marks) > 1 and not (decimal or known):
            self.notes.append(
                f"'{name}' is read with decimal points. If not so, pass decimal=comma."
            )
        if "unit" in column.style:
            self.notes.append(f"'{name}' is in {column.style['unit']}.")
        return values

    def _not_numbers(self, column: Column, day_first: bool | None) -> pd.Series:
        if (times := clock_times(column)) is not None:
            self.notes.append(f"'{column.cells.name}' holds times, so 8:15 is read as 8.25.")
            return times
        days = dates(column, day_first)
        return self._respelt(column.text()) if days is None else days

    def _respelt(self, words: pd.Series) -> pd.Series:
        if not (changes := respellings(words)):
            return words
        word, usual = next(iter(changes.items()))
        more = f", and {len(changes) - 1} more spellings are merged likewise" * (len(changes) > 1)
        self.notes.append(f"In '{words.name}', '{word}' is read as '{usual}'{more}.")
        return words.map(changes).fillna(words).astype("str")

    def holds_words(self, name: str) -> bool:
        """Whether most cells are words: they start with a letter or have no digit."""
        cells = Column(self.cells[name]).present
        is_word = cells.str.match(r"[^\W\d]") | ~cells.str.contains(r"\d")
        return is_word.mean() > 0.5 and cells[~is_word].nunique() <= FEW_VALUES

    def labels(self, column: pd.Series) -> pd.Series:
        """Clean a text column of class labels. `None` and `-` may be classes, and 1.0 becomes 1."""
        words = column.astype("str").str.replace(r"^(-?\d+)[.,]0$", r"\1", regex=True)
        if (is_gap := words.str.lower().isin(NEVER_CLASSES)).any():
            self.notes.append(f"In '{column.name}', '{words[is_gap].iloc[0]}' counts as a gap.")
        return self._respelt(words.mask(is_gap))

    def parse(
        self,
        names: Sequence[str],
        decimal: str | None = None,
        text: Sequence[str] = (),
        numbers: Sequence[str] = (),
        like: dict[str, dict[str, Any]] | None = None,
    ) -> pd.DataFrame:
        """Parse the named columns. Those in `text` and `numbers` must be of that kind.

        `like` holds the `styles` of the training table's columns, which settle ambiguous cells.
        """
        if decimal and decimal not in DECIMALS:
            raise unknown("decimal mark", decimal, ["point", "comma"])
        columns = {name: Column(self.cells[name]) for name in self.cells}
        proven, parsed = self._proven_mark(columns.values()), {}
        with self.named_in_errors():
            for name in names:
                column, style = columns[name], (like or {}).get(name, {})
                is_wanted = name in numbers and (not like or clock_times(column) is None)
                if name in text:
                    parsed[name] = column.text().astype("category")
                elif is_wanted or column.is_numeric:
                    remedy = "This column must hold numbers." if is_wanted else REMEDY
                    remedy += " For classes, pass task=classification." * (is_wanted and not like)
                    known = proven or style.get("mark")
                    parsed[name] = self._numbers(column, DECIMALS.get(decimal or ""), known, remedy)
                else:
                    parsed[name] = self._not_numbers(column, style.get("day_first"))
                self.styles[name] = column.style
                if like and column.style.get("unit") not in (None, style.get("unit")):
                    cause = f"hasn't the unit of the training table ({style.get('unit', 'none')})."
                    raise column.fault(column.units != "", cause)
        frame = pd.DataFrame(parsed, self.cells.index)
        if ends_in_a_summary(frame):
            self.notes.append(f"Skipped as a summary of the rows above it: row {frame.index[-1]}.")
            return frame[:-1]
        return frame


def read_table(
    path: PathLike,
    *,
    sheet: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    text: Names = (),
    drop: Names = (),
) -> pd.DataFrame:
    """Read CSV, TSV, space-separated text, Excel or Parquet. docs/tables.md has the rules.

    `header` is the row with the names, from 1, or 0 for none. `decimal` is "point" or "comma".
    `encoding` is for text that is neither Unicode nor Windows-1252.
    The columns in `text` are read as categories, and those in `drop` are left out.
    `attrs["notes"]` of the result says what was assumed and skipped.
    """
    file = TableFile(path, sheet, header, encoding)
    dropped = file.find(drop)
    names = [name for name in file.cells if name not in dropped]
    frame = file.parse(names, decimal, file.find(text)).reset_index(drop=True)
    frame.attrs["notes"] = file.notes
    return frame
