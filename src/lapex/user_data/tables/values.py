"""Turns a column of text into numbers or categories."""

import re
from typing import Any

import numpy as np
import pandas as pd

from lapex.errors import LapexError
from lapex.user_data.tables.cells import CURRENCY, GAPS, MEASURES, TYPED, folded

UNIT = rf"{CURRENCY}|%|°[CF]?$| [A-Za-zµ][A-Za-z/²³]{{0,4}}$|(?:{MEASURES})$"
PLAIN = str.maketrans("\u00a0\u2009\u202f’−–－．，０１２３４５６７８９", "   '---.,0123456789")
GROUPING = {".": ",", ",": "."}
"""The thousands separator that goes with each decimal mark."""

SHORTEST_WORD = 2
"""Codes no longer than this, such as Aa and AA, keep their case."""
REMEDY = "Fix the cell, or name the column in text= to read it as categories, or in drop=."


def _pattern(mark: str) -> str:
    group, point = re.escape(GROUPING[mark]), re.escape(mark)
    grouped = rf"[1-9]\d{{0,2}}(?:(?:{group}\d{{2,3}})*{group}\d{{3}}|(?:[ ']\d{{3}})+)"
    return rf"[-+]?(?:(?:{grouped}|\d+)(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?"


def _bare(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Separate the cells from their units, and normalise their signs, digits and spaces."""
    if not cells.str.contains(r"[^-+.,\deE]|-$").any():
        return cells, cells[:0]
    text = cells.str.translate(PLAIN)
    units = text.str.extract(f"({UNIT})", expand=False).str.strip().fillna("")
    text = text.str.replace(UNIT, "", regex=True).str.strip()
    for negative in (r"^\(\s*(.*?)\s*\)$", r"^(.+)-$", r"^-\s+(.*)$"):  # as accountants write
        text = text.str.replace(negative, r"-\1", regex=True)
    return text, units


class Column:
    def __init__(self, cells: pd.Series) -> None:
        """`cells` must have the column's name, and be indexed by row number."""
        is_typed, cells = cells.str.startswith(TYPED), cells.str.removeprefix(TYPED)
        self.cells, self.present = cells, cells[~cells.str.lower().isin(GAPS)]
        self.bare, self.units = _bare(self.present)
        self.fits = {mark: self.bare.str.fullmatch(_pattern(mark)) for mark in GROUPING}
        self.is_typed = is_typed[self.bare.index] & self.fits["."]
        self.fits[","] |= self.is_typed
        self.style: dict[str, Any] = {}
        """What parsing found: the decimal `mark`, the `unit`, and `day_first` for dates."""
        self.is_number = self.fits["."] | self.fits[","]

    @property
    def is_numeric(self) -> bool:
        return 2 * self.is_number.sum() >= len(self.present)

    @property
    def marks(self) -> list[str]:
        """The decimal marks under which every cell is a number."""
        return [mark for mark, fits in self.fits.items() if fits.all()]

    def fault(self, where: pd.Series, cause: str) -> LapexError:
        rows = where.index[where]
        count = f" Rows like it: {len(rows):,}." if len(rows) > 1 else ""
        cell = self.cells[rows[0]][:60]
        return LapexError(f"row {rows[0]}, column '{self.cells.name}': '{cell}' {cause}{count}")

    def numbers(self, decimal: str | None, likely: dict[str, str], remedy: str) -> pd.Series:
        """Parse numbers. `likely` maps the mark in a cell like 1,234 to the decimal mark to use."""
        if not self.is_number.all():
            raise self.fault(~self.is_number, f"isn't a number. {remedy}")
        units = self.units[self.units != ""]
        if len(units):  # a currency's sign is often on some cells only
            judged = units if re.match(CURRENCY, units.iloc[0]) else self.units
            if (differs := judged != judged.mode()[0]).any():
                raise self.fault(differs, f"hasn't the unit of the other cells. {remedy}")
            self.style["unit"] = units.iloc[0]
        mark = decimal or max(self.fits, key=lambda mark: self.fits[mark].sum())
        if not self.fits[mark].all():
            cause = f"isn't a number with '{mark}' for a decimal mark, as this column has. {remedy}"
            raise self.fault(~self.fits[mark], cause)
        marked = self.bare.str.contains("[.,]") & ~self.is_typed
        if not decimal and len(self.marks) > 1 and marked.any():
            seen = "." if "." in self.bare[marked].iloc[0] else ","
            if seen not in likely:
                cause = "may hold decimals or thousands. Say which: decimal=point or decimal=comma."
                raise self.fault(marked, cause)
            mark = likely[seen]
        plain = self.bare.str.replace(f"[{GROUPING[mark]} ']", "", regex=True)
        if marked.any():
            self.style["mark"] = mark
        values = plain.str.replace(mark, ".").mask(self.is_typed, self.bare).astype("float64")
        if not np.isfinite(values).all():
            raise self.fault(~np.isfinite(values), f"is too large to compute with. {remedy}")
        is_whole = len(values) == len(self.cells) and (values % 1 == 0).all()
        if is_whole and values.abs().max() < 2**53:
            return values.astype("int64")
        return values.reindex(self.cells.index)

    def text(self) -> pd.Series:
        """Return the cells as text. Only empty ones are missing, as NA and None may be names."""
        return self.cells.where(self.cells != "")


def respellings(column: pd.Series) -> dict[str, str]:
    """Map each word to a commoner one that differs only in case, spacing or a full stop."""
    commonest: dict[str, str] = {}
    by_frequency = column.value_counts().index
    words = [word for word in by_frequency if len(word) > SHORTEST_WORD or folded(word) == "no"]
    usual = {word: commonest.setdefault(folded(word).removesuffix("."), word) for word in words}
    return {word: spelling for word, spelling in usual.items() if word != spelling}
