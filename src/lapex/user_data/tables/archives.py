"""Unpacks a compressed file, or an archive that holds one table."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import pyarrow

from lapex.support.errors import LapexError
from lapex.user_data.tables.limits import LIMITS, check_limits

DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": partial(pyarrow.CompressedInputStream, compression="zstd"),
    b"\x04\x22\x4d\x18": partial(pyarrow.CompressedInputStream, compression="lz4"),
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
"""Each is keyed by the bytes with which its files start."""
ZIP = b"PK\x03\x04"
WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}


def _within_limit(stream: Any) -> bytes:
    with stream:
        data = stream.read(LIMITS["bytes"] + 1)
    check_limits(bytes=len(data))
    return data


def _is_hidden(name: str) -> bool:
    """Whether an archiver added the file, as macOS does."""
    return any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)


def unpacked(data: bytes, name: str) -> tuple[bytes, str]:
    """Return the table's own bytes and file name. A plain file or a workbook stays as it is."""
    for start, decompressor in DECOMPRESSORS.items():
        if data.startswith(start):
            return _within_limit(decompressor(io.BytesIO(data))), name
    if not data.startswith(ZIP):
        return data, name
    archive = zipfile.ZipFile(io.BytesIO(data))
    if WORKBOOK_PARTS & set(archive.namelist()):
        return data, name
    files = [f for f in archive.infolist() if not (f.is_dir() or _is_hidden(f.filename))]
    if len(files) != 1:
        raise LapexError(f"it is a zip archive of {len(files)} files. Unpack the table first.")
    if files[0].flag_bits & 1:
        raise LapexError("it is a zip archive with a password. Unpack the table first.")
    check_limits(bytes=files[0].file_size)
    return _within_limit(archive.open(files[0])), files[0].filename
