"""Finds a file's format, and reads its cells with that format's library."""

import lzma
import re
import struct
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar
from xml.etree.ElementTree import ParseError

import charset_normalizer
import pandas as pd
import pyarrow
from python_calamine import CalamineError

from lapex.support.errors import LapexError
from lapex.user_data.tables import archives, delimited, typed_formats, workbooks
from lapex.user_data.tables.limits import REMEDY, check_limits

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "utf_16_le", "utf_16_be"]  # by preference
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
OTHER_FORMATS = {
    "a 7-Zip or RAR archive": ".7z .rar",
    "a tar archive": ".tar .tgz",
    "a database": ".db .sqlite .sqlite3 .duckdb .mdb .accdb .dbf",
    "a MATLAB file": ".mat",
    "a NumPy file": ".npy .npz",
    "a pickle": ".pkl .pickle .joblib .pt",
    "a SAS file": ".sas7bdat .xpt",
    "a Word, PowerPoint or Numbers document": ".doc .docx .pptx .numbers",
    "an Avro or ORC file": ".avro .orc",
    "an HDF5 or NetCDF file": ".h5 .hdf .hdf5 .nc",
    "an image": ".png .jpg .jpeg",
    "an R data file": ".rds .rda .rdata",
    "an SPSS file": ".sav .zsav .por",
}
"""Formats that aren't read, with their suffixes."""
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".lz4")

Contents = TypeVar("Contents", str, bytes)


class Cells(NamedTuple):
    grid: pd.DataFrame
    """Its columns have names only if the format stores them."""
    note: str
    delimiter: str = ""


def _suffix(name: str) -> str:
    """The suffix that names the format, before that of any compression."""
    path = Path(name.lower())
    return path.with_suffix("").suffix if path.suffix in COMPRESSED else path.suffix


def _refuse_other_formats(name: str) -> None:
    for kind, suffixes in OTHER_FORMATS.items():
        if _suffix(name) in suffixes.split():
            raise LapexError(f"it is {kind}, which lapex doesn't read. {REMEDY}")


def _typed(name: str, read: Callable[[Contents], pd.DataFrame], contents: Contents) -> Cells:
    try:
        return Cells(read(contents), f"It was read as {name}.")
    except LapexError:
        raise
    except (pyarrow.ArrowException, ValueError, OSError, struct.error) as error:
        raise LapexError(f"it is a damaged {name} file ({error}).") from None


def _decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding:
        try:
            return data.decode(encoding), encoding
        except (LookupError, UnicodeError) as error:
            raise LapexError(f"encoding={encoding} doesn't read it ({error}).") from None
    # The default threshold is meant for prose, and rejects a column of prices in euros.
    if not (matches := charset_normalizer.from_bytes(data, threshold=0.5, cp_isolation=ENCODINGS)):
        raise LapexError(f"it isn't text in one known encoding. {REMEDY} Or pass encoding=.")
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding))
    return str(match), match.encoding.replace("_", "-").replace("cp", "windows-")


def _of_text(text: str, encoding: str, delimiter: str) -> Cells:
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    text = text.replace("\ufeff", "").rstrip("\x1a\0")
    if re.match(r"(?i)(?:\s|%.*)*+@relation", text):
        return _typed("ARFF", typed_formats.arff, text)
    if re.match(r"\s*\{.*\} *\n\s*\{", text):
        return _typed("JSON Lines", typed_formats.json_lines, text)
    if re.match(r"(?i)\s*(\{|\[[{\n]|<\?xml|<!doc|<html|%pdf)", text):
        raise LapexError(f"it is JSON, XML, HTML or PDF. {REMEDY}")
    if "\0" in text:
        row = text.count("\n", 0, text.index("\0")) + 1
        raise LapexError(f"row {row} holds a NUL character, so the file is damaged or isn't text.")
    text = re.sub(r'\A"?sep=.*', "", text) if "sep=" in text[:5] else text  # a hint for Excel
    first_lines = text[:100_000].strip().split("\n")[:200]
    delimiter, quote = delimited.find_dialect(first_lines, delimiter)
    note = f"It was read as {encoding} text, separated by {delimited.DELIMITERS[delimiter]}."
    return Cells(delimited.split(text, delimiter, quote), note, delimiter)


def read_cells(path: Path, sheet: str | None, encoding: str | None, delimiter: str) -> Cells:
    """`delimiter` is the one to assume for a text file of one column, or is empty."""
    if not path.is_file():
        raise LapexError("this is a folder." if path.is_dir() else "there is no such file.")
    _refuse_other_formats(path.name)
    check_limits(bytes=path.stat().st_size)
    try:
        data, name = archives.unpacked(path.read_bytes(), path.name)
        _refuse_other_formats(name)
        if data.startswith((archives.ZIP, OLD_EXCEL)):
            return Cells(*workbooks.read_sheet(data, sheet))
    except (CalamineError, zipfile.BadZipFile, ParseError, KeyError) as error:
        raise LapexError(f"it isn't a workbook that can be opened ({error}). {REMEDY}") from None
    except (OSError, EOFError, NotImplementedError, zlib.error, lzma.LZMAError) as error:
        raise LapexError(f"it can't be read ({error}).") from None
    if sheet:
        raise LapexError(f"sheet={sheet} is given, and this isn't a workbook.")
    if data.startswith(b"PAR1"):
        return _typed("Parquet", typed_formats.parquet, data)
    if data.startswith(b"ARROW1"):
        return _typed("Feather", typed_formats.feather, data)
    if data.startswith(b"FEA1"):
        raise LapexError(f"it is version 1 of Feather, which lapex doesn't read. {REMEDY}")
    if data.startswith(b"<stata_dta>") or _suffix(name) == ".dta":
        return _typed("Stata", typed_formats.stata, data)
    check_limits(rows=(data.count(b"\n") or data.count(b"\r")) - 1)
    text, encoding = _decode(data, encoding)
    del data
    return _of_text(text, encoding, delimiter)
