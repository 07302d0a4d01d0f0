"""Turns a column of cells into numbers, dates or times."""

import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

from lapex.support.errors import LapexError

GAPS = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "missing"}
GAPS |= {"?", "-", "--", "–", "—", ".", "\\n"}
GAPS |= {"NaN", "NaT", *(f(gap) for gap in GAPS for f in (str.upper, str.title, str.capitalize))}
MEASURES = "[kcm]?m|[km]?g|m?[lLs]|h|min|[kM]?(?:Pa|Wh?|Hz|V|N)"
UNIT = rf"[$€£¥₹%]|°[CF]?$| [A-Za-zµ][A-Za-z/²³]{{0,4}}$|(?:{MEASURES})$"
NUMBER = re.compile(rf"[-+−–(\s$€£¥₹]*[.,]?\d[\d.,'’\s]*([eE][-+−]?\d+)?[-)%\s$€£¥₹]*({MEASURES})?")
MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
YEAR_FIRST = r"\d{4}(?:[-/.]\d\d?[-/.]\d\d?|-(?:0\d|1[012]))"
YEAR_LAST = r"^(\d\d?)([-/.])(\d\d?)[-/.]((?:\d\d){1,2})\b"
WITH_MONTH = rf"\d\d?[ -]{MONTH}[ -](?:\d\d){{1,2}}|{MONTH}(?: \d\d?,?)? \d{{4}}"
CLOCK = r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d*)?))?"
PLAIN = str.maketrans("\u00a0\u2009\u202f’−–－．，０１２３４５６７８９", "   '---.,0123456789")
THOUSANDS_SEPARATORS = {".": ",", ",": "."}
REMEDY = "Fix the cell, or name the column in text= to read it as categories, or in drop=."


def is_word(cell: str) -> bool:
    return cell not in GAPS and not NUMBER.fullmatch(cell)


def folded(text: str) -> str:
    """Normalise letter case, spacing and character width, for comparing texts."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _digits(cells: pd.Series, mark: str) -> pd.Series:
    """Spell numbers with this decimal mark as Python does. Other cells become missing."""
    if cells.str.contains(r"[^-+.,\deE]|-$").any():
        cells = cells.str.translate(PLAIN).str.replace(UNIT, "", regex=True).str.strip()
        cells = cells.str.replace(r"^\(\s*(.*?)\s*\)$|^(.+)-$|^-\s+", r"-\1\2", regex=True)
    group = THOUSANDS_SEPARATORS[mark]
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}|(?:[ ']\d{{3}})+)"
    number = rf"[-+]?(?:(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    cells = cells.where(cells.str.fullmatch(number))
    return cells.str.replace(f"[{group} ']", "", regex=True).str.replace(mark, ".")


def _marked(cells: pd.Series) -> pd.Series:
    """Return the first cells that hold a point or a comma."""
    return cells[cells.str.contains(".", regex=False) | cells.str.contains(",", regex=False)][:1000]


def _as_floats(cells: pd.Series) -> pd.Series:
    return pd.Series(np.asarray(pyarrow.array(cells).cast("float64")), cells.index, copy=False)


def _plain_numbers(cells: pd.Series) -> pd.Series | None:
    """Parse the cells if all are missing, or numbers as Python writes them."""
    with suppress(pyarrow.ArrowInvalid):
        _as_floats(cells[:100])  # a long column of words fails slowly
        values = _as_floats(cells)
        return values if values.count() == cells.count() else None  # "nan" is a gap
    return None


def _with_stored_type(cells: pd.Series) -> pd.Series:
    """Give a column the type in which all of its cells are stored, if there is one."""
    if cells.dtype == object:
        cells = cells.mask(cells.astype("str") == "").infer_objects()
    if pd.api.types.infer_dtype(cells) in ("date", "datetime", "datetime64"):
        return pd.to_datetime(cells, utc=True).dt.tz_localize(None).dt.as_unit("us")
    return cells


class Column:
    def __init__(self, cells: pd.Series) -> None:
        """`cells` is indexed by row number. In a workbook, it may mix text and stored numbers."""
        self.cells = cells = _with_stored_type(cells)
        self.stored = self.units = cells[:0]
        if cells.dtype != "str":
            is_stored = cells.dtype.kind in "iuf" or cells.map(type).isin([int, float, Decimal])
            self.stored = cells[cells.notna() & is_stored]
            cells = cells.drop(self.stored.index).astype("str")
        self.plain = _plain_numbers(cells)
        may_have_gaps = self.plain is None or cells.hasnans
        if may_have_gaps and (is_gap := cells.isin([*GAPS, None])).any():
            self.plain, cells = _plain_numbers(cells.mask(is_gap)), cells[~is_gap]
        self.written = cells
        # The kind of a long column is judged at its ends. Every cell is checked when parsed.
        sample = pd.concat([cells[:500], cells[500:][-500:]])
        self.marked = _marked(sample)
        if self.marked.empty and not sample.str.fullmatch(r"\D+").all():
            self.marked = _marked(cells)
        fits = {mark: _digits(self.marked, mark).count() for mark in THOUSANDS_SEPARATORS}
        self.marks = [mark for mark in fits if fits[mark] == max(fits.values())]
        share = 1 if self.plain is not None else _digits(sample, self.marks[0]).notna().mean()
        self.is_numeric = len(self.stored) + (2 * share - 1) * len(cells) >= 0
        self.is_clock = len(sample) > 0 and bool(sample.str.fullmatch(CLOCK).all())
        self.style: dict[str, Any] = {}
        """What parsing found: the decimal `mark`, the `unit`, and `day_first` for dates."""

    def refuse(self, where: pd.Series, cause: str) -> None:
        """Raise an error that quotes the first cell for which `where` holds, if there is one."""
        if len(rows := where.index[where]):
            cell = f"row {rows[0]}, column '{self.cells.name}': '{str(self.cells[rows[0]])[:60]}'"
            others = f" Rows like it: {len(rows):,}." if len(rows) > 1 else ""
            raise LapexError(f"{cell} {cause}{others}")

    def text(self) -> pd.Series:
        """Return the cells as text. Only empty ones are missing, as NA and None may be names."""
        return self.cells.astype("str").replace("", None)

    def floats(self, mark: str = "") -> pd.Series:
        """Parse the cells that are numbers with this decimal mark. The others become missing."""
        values, mark = self.plain, mark or self.marks[0]
        if values is None or (mark == "," and len(self.marked)):
            values = _as_floats(_digits(self.written, mark))
            if self.written.str.contains(r"[^-+.,\deE]").any():
                self.units = self.written.str.extract(f"({UNIT})")[0].str.strip().fillna("")
        parsed = values.reindex(self.cells.index)
        return parsed.fillna(self.stored.astype(float)) if len(self.stored) else parsed

    def numbers(self, mark: str, remedy: str) -> pd.Series:
        """Parse numbers, and refuse any other cell and any change of unit."""
        values, with_mark = self.floats(mark), f" with '{mark}' for a decimal mark"
        if values.count() < len(self.written) + len(self.stored):
            is_bad = values[self.written.index].isna()
            self.refuse(is_bad, f"isn't a number{with_mark * bool(len(self.marked))}. {remedy}")
        self.refuse(np.isinf(values), f"is too large to compute with. {remedy}")
        if len(units := self.units[self.units != ""]):
            judged = units if units.iloc[0] in "$€£¥₹" else self.units  # a currency may be left off
            self.refuse(judged != judged.mode()[0], f"hasn't the unit of the other cells. {remedy}")
            self.style["unit"] = units.iloc[0]
        self.style["mark"] = mark if len(self.marked) else None
        if self.cells.dtype.kind in "iuf":
            return self.cells
        is_whole = all(part.equals(part.round()) for part in (values[:100], values))
        is_whole = is_whole and values.notna().all() and values.abs().max() < 2**53
        return values.astype("int64") if is_whole else values

    def times(self, day_first: bool | None) -> pd.Series | None:
        """Parse times as hours, or dates, or return None. `day_first` settles an unclear order."""
        text = self.written
        if self.is_clock and text.str.fullmatch(CLOCK).all():
            return text.str.extract(CLOCK).astype(float).fillna(0) @ [1, 1 / 60, 1 / 3600]
        if not text[:: 1 + len(text) // 1000].str.contains(r"\d").any():
            return None
        is_date = text.str.fullmatch(rf"(?:{YEAR_FIRST}|{YEAR_LAST}|{WITH_MONTH})(?:[ T]\d.*)?")
        if is_date.mean() < 0.5:
            return None
        if len(parts := text[text.str.match(YEAR_LAST)].str.extract(YEAR_LAST)):
            first, second = parts[0].astype(int), parts[2].astype(int)
            if (first > 12).any() or (parts[1] == ".").all():
                self.refuse(second > 12, f"has its month first, unlike other rows. {REMEDY}")
                day_first = True
            self.style["day_first"] = day_first = False if (second > 12).any() else day_first
            cause = "may have its day or its month first. Write dates as 2024-01-31, or use text=."
            self.refuse((first != second) & (day_first is None), cause)
            month_first = r"\3/\1/\4" if day_first else r"\1/\3/\4"
            text = text.str.replace(YEAR_LAST, month_first, regex=True)
        days = pd.to_datetime(text.where(is_date), "coerce", utc=True, format="mixed")
        self.refuse(days.isna(), f"isn't a date. {REMEDY}")
        return days.dt.tz_localize(None).dt.as_unit("us")
