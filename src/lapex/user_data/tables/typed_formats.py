"""Reads the formats that store their columns' names and types."""

import io
from contextlib import suppress

import pandas as pd
import pyarrow.ipc
import pyarrow.json
import pyarrow.parquet

from lapex.support.errors import LapexError
from lapex.user_data.tables.limits import REMEDY, check_limits


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with NumPy's types and rows that count from 1. A named index becomes a column."""
    check_limits(rows=len(frame), columns=frame.shape[1])
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    table = pyarrow.Table.from_pandas(frame, preserve_index=False)
    return table.to_pandas(ignore_metadata=True).set_axis(range(1, len(frame) + 1))


def parquet(data: bytes) -> pd.DataFrame:
    # In nanoseconds, Spark's timestamps would overflow outside the years 1677 to 2262.
    stored = pyarrow.parquet.ParquetFile(io.BytesIO(data), coerce_int96_timestamp_unit="us")
    check_limits(rows=stored.metadata.num_rows, columns=stored.metadata.num_columns)
    return _numbered(stored.read().to_pandas())


def feather(data: bytes) -> pd.DataFrame:
    stored = pyarrow.ipc.open_file(data)
    rows = 0
    for index in range(stored.num_record_batches):  # one at a time, since they may be compressed
        rows += stored.get_batch(index).num_rows
        check_limits(rows=rows, columns=len(stored.schema))
    return _numbered(stored.read_pandas())


def stata(data: bytes) -> pd.DataFrame:
    with suppress(ValueError, pyarrow.ArrowException):
        return _numbered(pd.read_stata(io.BytesIO(data)))
    # Labels that repeat, or that only some values have, can't stand for the values.
    return _numbered(pd.read_stata(io.BytesIO(data), convert_categoricals=False))


def json_lines(text: str) -> pd.DataFrame:
    table = pyarrow.json.read_json(io.BytesIO(text.encode()))
    if nested := [field.name for field in table.schema if pyarrow.types.is_nested(field.type)]:
        raise LapexError(f"it is JSON whose '{nested[0]}' holds lists or objects. {REMEDY}")
    for index, field in enumerate(table.schema):  # Arrow only finds dates that have whole seconds
        for kind in (pyarrow.timestamp("us"), pyarrow.timestamp("us", "UTC")):
            if field.type == pyarrow.string():
                with suppress(pyarrow.ArrowInvalid):
                    table = table.set_column(index, field.name, table[index].cast(kind))
                    break
    return _numbered(table.to_pandas())


def arff(text: str) -> pd.DataFrame:
    from scipy.io.arff import loadarff

    try:
        frame = pd.DataFrame(loadarff(io.StringIO(text))[0]).replace(b"?", None)
    except (OSError, ValueError, IndexError, NotImplementedError, StopIteration) as error:
        raise LapexError(f"SciPy can't read this ARFF file ({error}). {REMEDY}") from None
    frame = frame.map(lambda cell: cell.decode() if isinstance(cell, bytes) else cell)
    return frame.set_axis(frame.index + 1)
