"""Detects a file's format from its contents, and reads it as numbered rows of text."""

import codecs
import zipfile
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from lapex.errors import LapexError, unknown
from lapex.user_data.tables import delimited
from lapex.user_data.tables.cells import TYPED
from lapex.user_data.tables.delimited import Row

MOST_BYTES, MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 500_000_000, 2_000_000, 2_000, 50_000_000
FORMATS = "Save it as CSV, TSV, Excel or Parquet."

MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class Sheet(NamedTuple):
    rows: list[Row]
    """The rows that aren't blank."""
    delimiter: str
    """Empty unless the file is text."""
    note: str
    has_header: bool = False
    """Whether the format itself says that the first row holds the names."""


def open_sheet(path: Path, sheet: str | None, encoding: str | None, delimiter: str = "") -> Sheet:
    """Read a file. `delimiter` is the fallback for a text file that may have only one column."""
    try:
        if not path.is_file():
            raise LapexError("this is a folder." if path.is_dir() else "there is no such file.")
        _check_limit(path.stat().st_size, MOST_BYTES, "bytes")
        with path.open("rb") as file:
            start = file.read(4)
        if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            return _workbook(path, sheet)
        if sheet:
            raise LapexError(f"sheet={sheet} is given, and this isn't a workbook.")
        return _parquet(path) if start == b"PAR1" else _text(path.read_bytes(), encoding, delimiter)
    except OSError as error:
        raise LapexError(f"it can't be read ({error.strerror or error}).") from None


def _check_limit(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise LapexError(f"it has {count:,} {unit}, and the limit is {limit:,}. Use a part of it.")


def _check_shape(rows: int, columns: int) -> None:
    _check_limit(rows, MOST_ROWS, "rows")
    _check_limit(columns, MOST_COLUMNS, "columns")
    _check_limit(rows * columns, MOST_CELLS, "cells")


def _decode(data: bytes, given: str | None) -> tuple[str, str]:
    if given:
        try:
            return data.decode(given).replace("\ufeff", ""), given
        except (LookupError, UnicodeError) as error:
            raise LapexError(f"encoding={given} doesn't read it ({error}).") from None
    start = data[:2000]
    encodings = [name for mark, name in MARKS.items() if data.startswith(mark)][:1]
    for offset, name in ((1, "utf-16-le"), (0, "utf-16-be")):
        if not encodings and start[offset::2].count(0) > len(start) / 3:
            encodings = [name]
    for name in encodings or ["utf-8", "windows-1252", "latin-1"]:
        try:
            text = data.decode(name).replace("\ufeff", "").rstrip("\x1a\0")
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text, name
        if name == "utf-8" and text.count("\0") < 10:
            row = text.count("\n", 0, text.index("\0")) + 1
            raise LapexError(f"row {row} holds a NUL character, so the file may be damaged.")
    raise LapexError(f"it isn't text, a workbook or Parquet. If compressed, unpack it. {FORMATS}")


def _text(data: bytes, encoding: str | None, usual: str) -> Sheet:
    text, encoding = _decode(data, encoding)
    start = text.lstrip()[:200].lower()
    if start.startswith(("{", "[{", "[\n", "<?xml", "<!doc", "<html", "%pdf")):
        raise LapexError(f"it is JSON, XML, HTML or PDF. {FORMATS}")
    _check_limit(max(text.count("\n"), text.count("\r")), MOST_ROWS, "rows")
    lines = delimited.lines_of(text)
    delimiter, width = delimited.find_delimiter(lines)
    if usual and lines and delimiter not in lines[0].strip():
        delimiter = usual
    _check_shape(len(lines), width)
    note = f"It was read as {encoding} text, separated by {delimited.NAMES[delimiter]}."
    return Sheet(list(delimited.split(lines, delimiter)), delimiter, note)


def _as_text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    if isinstance(cell, float | Decimal):
        return f"{TYPED}{cell}"
    if isinstance(cell, bytes):
        return cell.decode(errors="replace").strip()
    return cell.isoformat() if isinstance(cell, date) else str(cell).strip()


def _workbook(path: Path, name: str | None) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            _check_limit(unpacked, 2 * MOST_BYTES, "bytes when unpacked")
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if name and name not in names:
            raise unknown("sheet", name, names)
        sheets = [book.get_sheet_by_name(each) for each in ([name] if name else names)]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise LapexError(f"it isn't a workbook that can be opened ({error}). {FORMATS}") from None
    tables = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1]
    if len(tables) > 1:
        listed = ", ".join(f"'{sheet.name}'" for sheet in tables)
        raise LapexError(f"it has tables in the sheets {listed}. Choose one with sheet=.")
    chosen = tables[0] if tables else max(sheets, key=lambda sheet: sheet.height)
    _check_shape(chosen.total_height, chosen.total_width)
    numbered = enumerate(chosen.to_python(skip_empty_area=False), 1)
    rows = [Row(number, [*map(_as_text, cells)]) for number, cells in numbered]
    return Sheet([row for row in rows if any(row.cells)], "", f"Sheet '{chosen.name}' was read.")


def _column_as_text(column: pd.Series) -> list[str]:
    if column.dtype == object:
        return column.map(_as_text, na_action="ignore").fillna("").tolist()
    text = column.astype("str")  # which keeps a float32's shortest digits
    return (TYPED + text if column.dtype.kind == "f" else text).fillna("").tolist()


def _parquet(path: Path) -> Sheet:
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(path)
        _check_shape(file.metadata.num_rows, file.metadata.num_columns)
        frame = file.read().to_pandas()
    except pyarrow.ArrowException as error:
        raise LapexError(f"it is a damaged Parquet file ({error}).") from None
    named = [name for name in frame.index.names if name and name not in frame]
    frame = frame.reset_index(named) if named else frame
    body = zip(*(_column_as_text(column) for _, column in frame.items()), strict=True)
    numbered = enumerate([[*map(str, frame.columns)], *body])
    rows = [Row(number, [cell.strip() for cell in cells]) for number, cells in numbered]
    return Sheet([row for row in rows if any(row.cells)], "", "It was read as Parquet.", True)
