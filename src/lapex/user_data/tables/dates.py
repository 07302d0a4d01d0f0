"""Parses a column of dates or of times. One format must fit all of its cells."""

import re
from collections.abc import Callable
from typing import Annotated, Literal

import pandas as pd
from pydantic import Field

from lapex.support.settings import Settings

Order = Literal["ymd", "dmy", "mdy"]
Refuse = Callable[[pd.Series, str], None]
"""Raises an error with this cause, for the first cell at which the mask is true."""

MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
NUMERIC = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d{4}-(?:0\d|1[012])"
WITH_MONTH = rf"\d\d?[ -]{MONTH}[ -](?:\d\d){{1,2}}|{MONTH}(?: \d\d?,?)? \d{{4}}"
DATE = rf"^(?P<day>{NUMERIC}|{WITH_MONTH})(?:,?[ T]+(?P<time>\d.*))?$"
CLOCK = r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d*)?))?"
DOTTED_CLOCK = r"^([01]?\d|2[0-3])\.([0-5]\d)\.([0-5]\d)"
FORMATS: dict[str, Order | None] = {
    "%y-%m-%d": "ymd",
    "%d-%m-%y": "dmy",
    "%m-%d-%y": "mdy",
    "%d-%m-%Y": "dmy",
    "%m-%d-%Y": "mdy",
    "%d-%b-%y": "dmy",
    "%y-%b-%d": "ymd",
    **dict.fromkeys(["%Y-%m-%d", "%Y-%m", "%d-%b-%Y", "%b-%d-%Y", "%b-%Y"]),
}
"""Each format, with its order if another order looks the same. Dashes stand for any separator."""
UNCLEAR_YEARS = 2030, 2068
"""Two-digit years that pandas puts in this range may well be of the century before."""
REMEDY = "Fix the cell, or name the column in text= to read it as categories, or in drop=."


class DateOptions(Settings):
    """The keys that settle ambiguous dates and times. docs/tables.md explains them."""

    date_order: Order | None = None
    first_year: Annotated[int, Field(ge=1000, le=9900)] | None = None
    short_times: Literal["hours", "minutes"] | None = None


def hours(cells: pd.Series, options: DateOptions, refuse: Refuse) -> pd.Series:
    """Parse times such as 8:15 or 1:02:30."""
    parts = cells.str.extract(CLOCK).astype(float)
    is_short = parts[2].isna()
    if not (options.short_times or is_short.all()):
        keys = "short_times=hours or short_times=minutes"
        refuse(
            is_short, f"may start with hours or minutes, as other cells are longer. Pass {keys}."
        )
    values = parts.fillna(0) @ [1, 1 / 60, 1 / 3600]
    return values.mask(is_short, values / 60) if options.short_times == "minutes" else values


def _with_dashes(days: pd.Series) -> pd.Series:
    short_months = days.str.replace(r"([A-Za-z]{3})[a-z]*", r"\1", regex=True)
    return short_months.str.replace("[-/., ]+", "-", regex=True)


def _readings(days: pd.Series) -> dict[str, pd.Series]:
    """The column as each format reads it, for the formats that read the most cells."""
    dashed = _with_dashes(days)
    sample = dashed.dropna()[:: 1 + len(dashed) // 50]
    readings = {
        name: pd.to_datetime(dashed, "coerce", format=name)
        for name in FORMATS
        if pd.to_datetime(sample, "coerce", format=name).count()
    }
    most = max((reading.count() for reading in readings.values()), default=0)
    return {name: reading for name, reading in readings.items() if reading.count() == most}


def _the_format(
    readings: dict[str, pd.Series], days: pd.Series, order: Order | None, refuse: Refuse
) -> str:
    if not order and "%d-%m-%Y" in readings and days.str.contains(".", regex=False).all():
        order = "dmy"  # no country writes the month first with points
    if not order and "%d-%b-%y" in readings:
        order = "dmy"  # as Excel writes it
    first, *others = [name for name in readings if order and FORMATS[name] == order] or readings
    keys = " or ".join(f"date_order={FORMATS[name]}" for name in (first, *others))
    for other in others:
        cause = f"has no clear order of its day, month and year. Pass {keys}."
        refuse(readings[other] != readings[first], cause)
    return first


def _in_century(days: pd.Series, first_year: int | None, refuse: Refuse) -> pd.Series:
    if first_year is None:
        cause = (
            "has a year that may be in either century. Pass the earliest, as in first_year=1930."
        )
        refuse(days.dt.year.between(*UNCLEAR_YEARS), cause)
        return days
    years = first_year + (days.dt.year - first_year) % 100
    parts = pd.DataFrame({"year": years, "month": days.dt.month, "day": days.dt.day})
    return pd.to_datetime(parts, errors="coerce")


def _with_times(days: pd.Series, times: pd.Series) -> pd.Series:
    """Times in a zone become UTC. The letters go, since pandas reads UTC+2 as two hours behind."""
    times = times.fillna("00:00").str.replace(DOTTED_CLOCK, r"\1:\2:\3", regex=True)
    times = times.str.replace(r" ?(?:UTC|GMT) ?([-+])", r"\1", regex=True)
    written = days.dt.strftime("%Y-%m-%d ") + times
    return pd.to_datetime(written, "coerce", utc=True, format="mixed").dt.tz_localize(None)


def are_dotted_times(cells: pd.Series) -> bool:
    """Whether the cells are times such as 18.00.00, and can't all be dates."""
    if cells.empty or not (
        re.match(DOTTED_CLOCK, cells.iloc[0]) and cells.str.fullmatch(DOTTED_CLOCK).all()
    ):
        return False
    dates = max((reading.count() for reading in _readings(cells).values()), default=0)
    has_zero_month = cells.str.contains(".00.", regex=False).any()
    return dates < len(cells) and (has_zero_month or dates < len(cells) / 2)


def dates(
    cells: pd.Series, options: DateOptions, refuse: Refuse
) -> tuple[pd.Series, Order | None] | None:
    """Return the dates and the order that they proved to have, or None if they aren't dates."""
    if not cells[:: 1 + len(cells) // 1000].str.contains(r"\d").any():
        return None
    parts = cells.str.extract(DATE)
    if parts.day.count() < len(cells) / 2 or not (readings := _readings(parts.day)):
        return None
    unread = next(iter(readings.values())).isna()
    refuse(unread, f"isn't a date in the format of the other rows. {REMEDY}")
    name = _the_format(readings, parts.day, options.date_order, refuse)
    days = (
        _in_century(readings[name], options.first_year, refuse) if "%y" in name else readings[name]
    )
    if parts.time.count():
        days = _with_times(days, parts.time)
    refuse(days.isna(), f"isn't a date. {REMEDY}")
    is_proven = len(readings) == 1
    return days.dt.as_unit("us"), FORMATS[name] if is_proven else options.date_order
