"""The rows that a user wants predictions for, read as the training table was."""

from pathlib import Path
from typing import Any

import pandas as pd

from lapex.errors import LapexError
from lapex.user_data import encoding
from lapex.user_data.options import TableOptions
from lapex.user_data.tables.cells import folded
from lapex.user_data.tables.reader import TableFile


def _open(path: str, sheet: str | None, options: TableOptions, delimiter: str) -> TableFile:
    if not sheet and Path(path).resolve() == Path(options.data).resolve():
        return TableFile(path, options.sheet, options.header, options.encoding)
    try:
        header = 0 if options.header == 0 else None
        return TableFile(path, sheet, header, options.encoding, delimiter)
    except LapexError as error:
        raise LapexError(str(error).replace("sheet=", "predict_sheet=")) from None


def _as_known(words: pd.Series, known: pd.Series) -> pd.Series:
    """Spell each word as the training table does."""
    levels = set(known.dropna().astype("str"))
    spellings = {folded(word): word for word in sorted(levels)}
    respelt = words.map(
        lambda w: w if w in levels else spellings.get(folded(w), w), na_action="ignore"
    )
    return respelt.astype("str")


def read(
    path: str,
    sheet: str | None,
    file_style: dict[str, Any],
    options: TableOptions,
    features: pd.DataFrame,
) -> tuple[pd.DataFrame, list[str]]:
    """Read the feature columns, indexed by row number, with notes on how they were read."""
    file = _open(path, sheet, options, file_style["delimiter"] if features.shape[1] == 1 else "")
    names = {file.find([name])[0]: name for name in features}
    text = [found for found, name in names.items() if encoding.is_text(features[name])]
    numbers = [found for found, name in names.items() if features[name].dtype.kind in "if"]
    like = {found: file_style["columns"][name] for found, name in names.items()}
    frame = file.parse(list(names), options.decimal, text, numbers, like)
    for column in set(names) - {*text, *numbers}:
        if frame[column].dtype.kind != "M" and frame[column].count():
            raise LapexError(f"{path}: column '{column}' must hold dates, as in {options.data}.")
    for column in text:
        frame[column] = _as_known(frame[column].astype("str"), features[names[column]])
    return frame.rename(columns=names), [f"{path}: {note}" for note in file.notes]


def row_warnings(rows: pd.DataFrame, features: pd.DataFrame) -> pd.Series:
    """Describe, for each new row, the cells that are missing or hold a new text value."""
    found = pd.Series("", rows.index)
    for name, column in rows.items():
        found[column.isna()] += f"'{name}' is missing. "
        if encoding.is_text(features[name]):
            found[column.notna() & ~column.isin(features[name])] += f"'{name}' has a new value. "
    return found.str.strip()
