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
from lapex.user_data.tables import dates
from lapex.user_data.tables.dates import DateOptions

GAPS = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "missing"}
GAPS |= {"?", "-", "--", "–", "—", ".", "\\n"}
GAPS |= {"NaN", "NaT", *(f(gap) for gap in GAPS for f in (str.upper, str.title, str.capitalize))}
MEASURES = "[kcm]?m|[km]?g|m?[lLs]|h|min|[kM]?(?:Pa|Wh?|Hz|V|N)"
UNIT = rf"[$€£¥₹%]|°[CF]?$| [A-Za-zµ][A-Za-z/²³]{{0,4}}$|(?:{MEASURES})$"
NUMBER = re.compile(rf"[-+−–(\s$€£¥₹]*[.,]?\d[\d.,'’\s]*([eE][-+−]?\d+)?[-)%\s$€£¥₹]*({MEASURES})?")
PLAIN = str.maketrans("\u00a0\u2009\u202f’−–－．，０１２３４５６７８９", "   '---.,0123456789")
THOUSANDS_SEPARATORS = {".": ",", ",": "."}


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
        self.is_clock = len(sample) > 0 and bool(sample.str.fullmatch(dates.CLOCK).all())
        self.style: dict[str, Any] = {}
        """What parsing found: the decimal `mark`, the `unit`, and the `date_order`."""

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

    def times(self, options: DateOptions) -> pd.Series | None:
        """Parse times as hours, or dates. Returns None for any other column."""
        text = self.written
        if dates.are_dotted_times(text):
            text, self.is_clock = text.str.replace(".", ":"), True
        if self.is_clock and text.str.fullmatch(dates.CLOCK).all():
            return dates.hours(text, options, self.refuse)
        if (found := dates.dates(text, options, self.refuse)) is None:
            return None
        days, self.style["date_order"] = found
        return days
