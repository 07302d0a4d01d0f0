"""The one stored format: a NumPy archive of named arrays with a JSON header.

Runs, buffers, checkpoints and saved models all use it. Reading never unpickles, and the archive's
checksums expose a torn file.
"""

import errno
import json
import os
import platform
import re
import threading
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from lapex.support.errors import Damaged, LapexError

FORMAT_VERSION = 2
"""Version 2 added fields to the headers of models. A header of version 1 gets their defaults."""
LARGEST_HEADER_BYTES = 100_000_000
HOST = zlib.crc32(platform.node().encode())
"""It is in the names of scratch files, since a process's number means nothing on another node."""
FAILURE = "failure"
"""The kind of record that stands in for a model whose fit failed. Its header has the `reason`."""
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    TypeError,
    ValueError,
    RuntimeError,
)
"""What reading a damaged archive can raise."""

Arrays = dict[str, np.ndarray]
Header = dict[str, Any]
"""A record's JSON fields. Which ones it has depends on its kind."""
PathLike = str | os.PathLike[str]


@dataclass
class Record:
    kind: str
    header: Header
    arrays: Arrays = field(default_factory=dict)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[name]

    def group(self, prefix: object) -> Arrays:
        """The arrays named `<prefix>.<name>`, by name."""
        start = f"{prefix}."
        return {k.removeprefix(start): v for k, v in self.arrays.items() if k.startswith(start)}


def grouped(prefix: object, arrays: Arrays) -> Arrays:
    """The inverse of `Record.group`."""
    return {f"{prefix}.{name}": values for name, values in arrays.items()}


def _remove_abandoned_scratch_files(target: Path) -> None:
    """A process that is killed while it saves can't clean up, so the next save of its file does."""
    pattern = re.compile(rf"\.{HOST}-(\d+)-\d+\.{re.escape(target.name)}")
    for path in target.parent.iterdir():
        if (match := pattern.fullmatch(path.name)) and not psutil.pid_exists(int(match[1])):
            path.unlink(missing_ok=True)


@contextmanager
def atomically(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path, which replaces `path` only once it is whole and on disk."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_scratch_files(target)
    scratch = target.with_name(f".{HOST}-{os.getpid()}-{threading.get_ident()}.{target.name}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with atomically(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write(path: PathLike, record: Record, compress: bool = True) -> None:
    header = {"format_version": FORMAT_VERSION, "kind": record.kind, **record.header}
    encoded = np.frombuffer(json.dumps(header).encode(), dtype=np.uint8)
    save = np.savez_compressed if compress else np.savez
    with atomically(path) as scratch, scratch.open("wb") as file:
        save(file, allow_pickle=False, header=encoded, **record.arrays)


def read(path: PathLike, kind: str | None = None) -> Record:
    """Read a record, which must be of the given kind if one is given."""
    return _read(path, kind, with_arrays=True)


def read_header(path: PathLike) -> Header:
    """A record's header. Its arrays are left unread, and so unchecked."""
    return _read(path, None, with_arrays=False).header


def _header_of(archive: np.lib.npyio.NpzFile) -> Header:
    if archive.zip and archive.zip.getinfo("header.npy").file_size > LARGEST_HEADER_BYTES:
        raise ValueError("its header is too large")
    return dict(json.loads(archive["header"].tobytes()))


def _read(path: PathLike, kind: str | None, with_arrays: bool) -> Record:
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            header = _header_of(archive)  # a foreign archive is refused before its arrays are read
            version, found = header.pop("format_version"), header.pop("kind")
            names = [name for name in archive.files if with_arrays and name != "header"]
            arrays = {name: archive[name] for name in names}
    except (*DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise  # the file is missing or unreadable. A damaged one may ask for an invalid seek.
        raise Damaged(f"{path} is damaged, or lapex didn't write it ({error}).") from error
    if version not in range(1, FORMAT_VERSION + 1):
        raise LapexError(
            f"{path} has format version {version}, and this lapex reads up to version "
            f"{FORMAT_VERSION}. Upgrade lapex to open it."
        )
    if kind not in (None, found):
        raise LapexError(f"{path} holds a record of kind '{found}', not '{kind}'.")
    return Record(found, header, arrays)
