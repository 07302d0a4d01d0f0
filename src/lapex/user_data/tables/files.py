"""Finds a file's format from its contents, and reads its cells with that format's library."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import charset_normalizer
import pandas as pd
import pyarrow.csv
import pyarrow.parquet
from clevercsv.consistency import ConsistencyDetector
from clevercsv.dialect import SimpleDialect
from python_calamine import CalamineError

from lapex.support.errors import LapexError, unknown

LIMITS = {"bytes": 500_000_000, "rows": 2_000_000, "columns": 2_000, "cells": 50_000_000}
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "utf_16_le", "utf_16_be"]  # by preference
DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
REMEDY = "Save it as CSV in UTF-8, as Excel or as Parquet."


def read_cells(
    path: Path, sheet: str | None, encoding: str | None, delimiter: str
) -> tuple[pd.DataFrame, str, str]:
    """Return the cells, a note and the delimiter. Only Parquet and ARFF give the columns names."""
    if not path.is_file():
        raise LapexError("this is a folder." if path.is_dir() else "there is no such file.")
    _check_limits(bytes=path.stat().st_size)
    try:
        if (data := path.read_bytes()).startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(LIMITS["bytes"] + 1)
            _check_limits(bytes=len(data))
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return *_workbook(io.BytesIO(data), sheet), ""
        if sheet:
            raise LapexError(f"sheet={sheet} is given, and this isn't a workbook.")
        if data.startswith(b"PAR1"):
            return _parquet(io.BytesIO(data)), "It was read as Parquet.", ""
        text, encoding = _decode(data, encoding)
    except (OSError, EOFError, zlib.error) as error:
        raise LapexError(f"it can't be read ({error}).") from None
    except (LookupError, UnicodeError) as error:
        raise LapexError(f"encoding={encoding} doesn't read it ({error}).") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        raise LapexError(f"it isn't a workbook that can be opened ({error}). {REMEDY}") from None
    except pyarrow.ArrowException as error:
        raise LapexError(f"it is a damaged Parquet file ({error}).") from None
    del data
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    text = text.replace("\ufeff", "").rstrip("\x1a\0")
    if re.match(r"(?i)(?:\s|%.*)*+@relation", text):
        return _arff(text), "It was read as ARFF.", ""
    if re.match(r"(?i)\s*(\{|\[[{\n]|<\?xml|<!doc|<html|%pdf)", text):
        raise LapexError(f"it is JSON, XML, HTML or PDF. {REMEDY}")
    if "\0" in text:
        row = text.count("\n", 0, text.index("\0")) + 1
        raise LapexError(f"row {row} holds a NUL character, so the file is damaged or isn't text.")
    text = re.sub(r'\A"?sep=.*', "", text) if "sep=" in text[:5] else text  # a hint for Excel
    delimiter = _find_delimiter(text[:100_000].strip().split("\n")[:200], delimiter)
    note = f"It was read as {encoding} text, separated by {DELIMITERS[delimiter]}."
    return _split(text, delimiter), note, delimiter


def _check_limits(**counts: int) -> None:
    counts["cells"] = counts.get("rows", 0) * counts.get("columns", 0)
    for unit, count in counts.items():
        if count > (most := LIMITS[unit]):
            raise LapexError(f"it has {count:,} {unit}, and the limit is {most:,}. Use a part.")


def _decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding:
        return data.decode(encoding), encoding
    # The default threshold is meant for prose, and rejects a column of prices in euros.
    if not (matches := charset_normalizer.from_bytes(data, threshold=0.5, cp_isolation=ENCODINGS)):
        raise LapexError(f"it isn't text in one known encoding. {REMEDY} Or pass encoding=.")
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding))
    return str(match), match.encoding.replace("_", "-").replace("cp", "windows-")


def _find_delimiter(lines: list[str], usual: str) -> str:
    """`usual` is the delimiter of a file that may have only one column."""
    has_spaces = all(" " in line for line in lines if line)
    if has_spaces and re.fullmatch(r"[-+,e\d]*\d( +[-+,e\d]*\d)+", lines[-1].strip()):
        return " "  # numbers with decimal commas would split evenly at the commas too
    dialects = [SimpleDialect(delimiter, '"', "") for delimiter in DELIMITERS]
    scores = ConsistencyDetector().compute_consistency_scores("\n".join(lines), dialects)
    best = str(max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter)
    usual = usual or ("\t" if best == " " and not re.search(r"\d", lines[-1]) else "")
    return usual if usual and best not in lines[0].strip() else best


def _split(text: str, delimiter: str) -> pd.DataFrame:
    """Return the cells by line number. A row that is shorter than others ends in missing values."""
    if delimiter != " " and not ('"' in text and ' "' in text):
        with suppress(pyarrow.ArrowInvalid):  # Arrow is fast, but needs rows of one width
            grid = pyarrow.csv.read_csv(
                pyarrow.BufferReader(text.encode()),
                pyarrow.csv.ReadOptions(autogenerate_column_names=True, block_size=2**22),
                pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(default_column_type=pyarrow.large_string()),
            ).to_pandas()
            _check_limits(rows=len(grid), columns=grid.shape[1])
            grid.index, grid.columns = range(1, len(grid) + 1), range(grid.shape[1])
            has_spaces = any(space in text for space in {" ", "\t", "\xa0"} - {delimiter})
            if '"' not in text or len(grid) > text.count("\n", 0, -1):  # no quote has joined lines
                return grid.apply(lambda cells: cells.str.strip()) if has_spaces else grid
    _check_limits(rows=text.count("\n"))
    text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " ")) if delimiter == " " else text
    lines = io.StringIO(text).readlines()
    reader, rows, done = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), {}, 0
    try:
        for cells in reader:
            if reader.line_num > done + 1:  # a stray quote would swallow the rows below it
                next(csv.reader(lines[done : reader.line_num], reader.dialect, strict=True))
                if any(cell.startswith(delimiter) and "\n" in cell for cell in cells):
                    raise csv.Error  # two lone quotes (ditto marks) were read as a pair
            rows[done + 1], done = [cell.strip() for cell in cells], reader.line_num
    except csv.Error:
        raise LapexError(f"row {done + 1} opens a quote (\") that isn't closed.") from None
    _check_limits(rows=done, columns=(width := max(map(len, rows.values()), default=0)))
    padded = [cells + [None] * (width - len(cells)) for cells in rows.values()]
    return pd.DataFrame(padded, list(rows), dtype="str")


def _workbook(file: io.BytesIO, name: str | None) -> tuple[pd.DataFrame, str]:
    if zipfile.is_zipfile(file):  # its XML is at least twice as large as the same table in CSV
        _check_limits(bytes=sum(part.file_size for part in zipfile.ZipFile(file).infolist()) // 2)
    sheets = pd.read_excel(
        file, None, header=None, dtype=object, na_filter=False, engine="calamine"
    )
    if name and name not in sheets:
        raise unknown("sheet", name, sheets)
    filled = {each: grid.ne("") for each, grid in sheets.items()}
    tables = [each for each, f in filled.items() if min(f.any().sum(), f.any(axis=1).sum()) > 1]
    if len(tables) > 1 and not name:
        raise LapexError(
            f"it has tables in the sheets {str(tables)[1:-1]}. Choose one with sheet=."
        )
    name = name or max(tables or sheets, key=lambda each: len(sheets[each]))
    _check_limits(rows=len(grid := sheets[name]), columns=grid.shape[1])
    grid = grid.replace(r"^\s+|\s+$", "", regex=True)
    return grid.set_axis(grid.index + 1), f"Sheet '{name}' was read."


def _parquet(file: io.BytesIO) -> pd.DataFrame:
    stored = pyarrow.parquet.ParquetFile(file)
    _check_limits(rows=stored.metadata.num_rows, columns=stored.metadata.num_columns)
    frame = stored.read().to_pandas()
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    table = pyarrow.Table.from_pandas(frame, preserve_index=False)  # for NumPy's types
    return table.to_pandas(ignore_metadata=True).set_axis(range(1, len(frame) + 1))


def _arff(text: str) -> pd.DataFrame:
    from scipy.io import arff

    try:
        frame = pd.DataFrame(arff.loadarff(io.StringIO(text))[0]).replace(b"?", None)
    except (OSError, ValueError, IndexError, NotImplementedError, StopIteration) as error:
        raise LapexError(f"SciPy can't read this ARFF file ({error}). {REMEDY}") from None
    frame = frame.map(lambda cell: cell.decode() if isinstance(cell, bytes) else cell)
    return frame.set_axis(frame.index + 1)
