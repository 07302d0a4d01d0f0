"""The rows that a user wants predictions for, read as the training table was."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from lapex.support.errors import LapexError
from lapex.user_data import encoding
from lapex.user_data.awkward_values import fill_values
from lapex.user_data.options import TableOptions
from lapex.user_data.tables.columns import folded
from lapex.user_data.tables.reader import TableFile

OWN_FOOTER = "Delete it, or keep it with footer=0."


def _open(path: str, sheet: str | None, options: TableOptions, delimiter: str) -> TableFile:
    if not sheet and Path(path).resolve() == Path(options.data).resolve():
        return TableFile(path, options.sheet, options.header, options.encoding, "", options.footer)
    # The training table's titles and footer say nothing about this file's. That it has none does.
    header, footer = (0 if given == 0 else None for given in (options.header, options.footer))
    try:
        return TableFile(path, sheet, header, options.encoding, delimiter, footer)
    except LapexError as error:
        if options.header and "could be the header" in str(error):
            return TableFile(path, sheet, options.header, options.encoding, delimiter, footer)
        message = re.sub(r"Skip it with footer=.*", OWN_FOOTER, str(error))
        raise LapexError(message.replace("sheet=", "predict_sheet=")) from None


def _as_known(words: pd.Series, known: pd.Series) -> pd.Series:
    """Spell each word as the training table does."""
    levels = set(known.dropna().astype("str"))
    spellings = {folded(word): word for word in sorted(levels)}
    respelt = words.map(
        lambda w: w if w in levels else spellings.get(folded(w), w), na_action="ignore"
    )
    return respelt.astype("str")


def _as_stored(values: pd.Series, known: pd.Series, path: str) -> pd.Series:
    """Give a column the training table's type, if that is dates, durations or booleans."""
    kind = known.dtype.kind
    if values.dtype.kind == kind or not values.count():
        return values
    text = values.astype("str").str.lower()
    if kind == "b":
        converted = text.map({"true": 1.0, "false": 0.0, "1": 1.0, "0": 0.0})
    elif kind == "m" and values.dtype == "str":
        converted = pd.to_timedelta(text, errors="coerce")
    else:
        converted = values[:0]
    if converted.count() < values.count():
        wanted = {"b": "true or false", "m": "durations, such as '0 days 01:30:00'", "M": "dates"}
        cause = f"must hold {wanted[kind]}, as in the training table"
        raise LapexError(f"{path}: column '{values.name}' {cause}.")
    return converted


def read(
    path: str,
    sheet: str | None,
    file_style: Mapping[str, Any],
    options: TableOptions,
    features: pd.DataFrame,
) -> tuple[pd.DataFrame, list[str]]:
    """Read the feature columns, indexed by row number, with notes on how they were read."""
    file = _open(path, sheet, options, file_style["delimiter"] if features.shape[1] == 1 else "")
    names = {file.find([name])[0]: name for name in features}
    text = [found for found, name in names.items() if encoding.is_text(features[name])]
    numbers = [found for found, name in names.items() if features[name].dtype.kind in "iuf"]
    like = {found: file_style["columns"][name] for found, name in names.items()}
    frame = file.parse(list(names), options.decimal, text, numbers, like, options)
    for column, name in names.items():
        unit, known = file.styles[column].get("unit"), like[column].get("unit", "none")
        if unit and unit != known:
            cells = file.cells[column].astype("str")
            row = cells.str.contains(unit, regex=False).idxmax()
            raise LapexError(
                f"{path}: row {row}, column '{column}': '{cells[row]}' hasn't the unit of the "
                f"training table ({known})."
            )
        if column in numbers and frame[column].dtype.kind not in "iuf":
            raise LapexError(f"{path}: column '{column}' must hold numbers, as in {options.data}.")
        if column not in text + numbers:
            frame[column] = _as_stored(frame[column], features[name], path)
    for column in text:
        frame[column] = _as_known(frame[column].astype("str"), features[names[column]])
    for column in numbers:
        if codes := fill_values(frame[column], known=features[names[column]]):
            frame[column] = frame[column].mask(frame[column].isin(codes))
            file.notes.append(f"In '{column}', {codes[0]:g} is a code and counts as a gap.")
    return frame.rename(columns=names), [f"{path}: {note}" for note in file.notes]


def row_warnings(rows: pd.DataFrame, features: pd.DataFrame) -> pd.Series:
    """Describe, for each new row, the cells that are missing, new or far out of range."""
    found = pd.Series("", rows.index)
    for name, column in rows.items():
        found[column.isna()] += f"'{name}' is missing. "
        if encoding.is_text(features[name]):
            found[column.notna() & ~column.isin(features[name])] += f"'{name}' has a new value. "
        elif features[name].dtype.kind in "iuf":
            low, high = map(float, features[name].agg(["min", "max"]))
            is_far = (column < 2 * low - high) | (column > 2 * high - low)
            found[is_far] += f"'{name}' is far outside the training rows' range. "
    return found.str.strip()
