"""A user's file as a data frame, with notes on all that was assumed or left out."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from lapex.datasets.tables.files import open_sheet
from lapex.datasets.tables.frame import text_frame
from lapex.datasets.tables.values import REMEDY, Column, folded, respellings
from lapex.errors import LapexError, suggest, unknown
from lapex.records import PathLike

Names = str | Sequence[str]
"""Column names, as a list or with commas between them."""

DECIMALS = {"point": ".", ".": ".", "comma": ",", ",": ","}
LISTED_COLUMNS = 30


class TableFile:
    def __init__(self, path: PathLike, sheet: str | None = None, header: int | None = None) -> None:
        self.path = path
        with self.blamed():
            opened = open_sheet(Path(path).expanduser(), sheet)
            self.cells, notes = text_frame(opened, header)
        self.delimiter, self.notes = opened.delimiter, [opened.note, *notes]

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Name the file in any error."""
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
            wanted = [wanted] if is_one else next(csv.reader([wanted.strip("[]")]))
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

    def _likely_marks(self, columns: Iterable[Column]) -> dict[str, str]:
        """For cells such as 1,234: the other columns decide, or else the format's custom."""
        proven = {c.marks[0] for c in columns if c.is_numeric and len(c.marks) == 1}
        if self.delimiter and len(proven) == 1:
            return dict.fromkeys(".,", proven.pop())
        return {";": {}, ",": {".": ".", ",": "."}}.get(self.delimiter, {".": "."})

    def _respelt(self, words: pd.Series) -> pd.Series:
        if not (changes := respellings(words)):
            return words
        word, usual = next(iter(changes.items()))
        more = f", and {len(changes) - 1} more spellings are merged likewise" * (len(changes) > 1)
        self.notes.append(f"In '{words.name}', '{word}' is read as '{usual}'{more}.")
        return words.map(changes).fillna(words).astype("str")

    def parse(
        self,
        names: Sequence[str],
        decimal: str | None = None,
        text: Sequence[str] = (),
        numbers: Sequence[str] = (),
    ) -> pd.DataFrame:
        """These columns, by row number. Those in `text` and `numbers` must be of that kind."""
        if decimal and decimal not in DECIMALS:
            raise unknown("decimal mark", decimal, ["point", "comma"])
        columns = {name: Column(self.cells[name]) for name in self.cells}
        likely, parsed = self._likely_marks(columns.values()), {}
        with self.blamed():
            for name in names:
                column = columns[name]
                if name in text:
                    parsed[name] = column.text().astype("category")
                elif name in numbers or column.is_numeric:
                    remedy = "This column must hold numbers." if name in numbers else REMEDY
                    parsed[name] = column.numbers(DECIMALS.get(decimal or ""), likely, remedy)
                    if unit := "".join(set(column.units)):
                        self.notes.append(f"'{name}' is in {unit}.")
                else:
                    dates = column.dates()
                    parsed[name] = self._respelt(column.text()) if dates is None else dates
        return pd.DataFrame(parsed, self.cells.index)


def read_table(
    path: PathLike,
    *,
    sheet: str | None = None,
    header: int | None = None,
    decimal: str | None = None,
    text: Names = (),
    drop: Names = (),
) -> pd.DataFrame:
    """Read CSV, TSV, space-separated text, Excel or Parquet. docs/your-problem.md has the rules.

    `header` is the row with the names, from 1, or 0 for none. `decimal` is "point" or "comma".
    The columns in `text` are read as categories, and those in `drop` are left out.
    `attrs["notes"]` of the result says what was assumed and skipped.
    """
    file = TableFile(path, sheet, header)
    dropped = file.find(drop)
    frame = file.parse(
        [name for name in file.cells if name not in dropped], decimal, file.find(text)
    )
    frame = frame.reset_index(drop=True)
    frame.attrs["notes"] = file.notes
    return frame
