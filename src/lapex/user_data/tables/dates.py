"""Reads a column of dates, or of times of day."""

import pandas as pd

from lapex.user_data.tables.values import REMEDY, Column

MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
TIME = r"(?:[ T]\d.*)?"
PLAIN_DATE = (
    rf"(?:\d{{4}}(?:[-/.]\d\d?[-/.]\d\d?|-(?:0\d|1[012]))|\d\d?[ -]{MONTH}[ -](?:\d\d){{1,2}}"
    rf"|{MONTH}(?: \d\d?,?)? \d{{4}}){TIME}"
)
YEAR_LAST = rf"(\d\d?)([-/.])(\d\d?)[-/.](?:\d\d){{1,2}}{TIME}"
CLOCK = r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d*)?))?"


def _day_comes_first(column: Column, usual: bool | None) -> bool:
    parts = column.present.str.extract(YEAR_LAST).dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    if (first > 12).any() or (parts[1] == ".").all():
        if (second > 12).any():
            raise column.fault(second > 12, f"has its month first, unlike other rows. {REMEDY}")
        return True
    if (second > 12).any():
        return False
    if usual is None and (first != second).any():
        cause = "may have its day or its month first. Write dates as 2024-01-31"
        raise column.fault(first != second, f"{cause}, or name the column in text= or drop=.")
    return bool(usual)


def dates(column: Column, day_first: bool | None) -> pd.Series | None:
    """Parse dates, or return None if most cells aren't. `day_first` settles an unclear order."""
    text = column.present
    is_plain, is_year_last = text.str.fullmatch(PLAIN_DATE), text.str.fullmatch(YEAR_LAST)
    if 2 * (is_plain | is_year_last).sum() < len(text):
        return None
    if is_year_last.any():
        column.style["day_first"] = day_first = _day_comes_first(column, day_first)
    parts = [
        pd.to_datetime(text[rows], "coerce", bool(order), utc=True, format="mixed").dt.as_unit("us")
        for rows, order in ((is_plain, False), (is_year_last, day_first))
    ]
    times = pd.concat(parts).reindex(text.index)
    if times.isna().any():
        raise column.fault(times.isna(), f"isn't a date. {REMEDY}")
    return times.dt.tz_localize(None).reindex(column.cells.index)


def clock_times(column: Column) -> pd.Series | None:
    """Parse times in the first field's unit (08:15 is 8.25). None unless all cells are times."""
    if not column.present.str.fullmatch(CLOCK).all():
        return None
    fields = column.present.str.extract(CLOCK).astype(float).fillna(0)
    return (fields @ [1, 1 / 60, 1 / 3600]).reindex(column.cells.index)
