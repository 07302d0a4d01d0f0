"""Checks users' arrays and data frames, and names the row and column of any fault."""

import math
import reprlib
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

from lapex.support.errors import LapexError

FEW_CLASSES = 20
"""With more integer labels than this, that hardly repeat, y looks like a regression target."""


def as_pandas(values: Any) -> Any:
    """Convert another library's frame or column through Arrow. Anything else stays as it is."""
    if isinstance(values, pd.DataFrame | pd.Series) or not hasattr(values, "__arrow_c_stream__"):
        return values
    stream = pyarrow.chunked_array(values)
    is_frame = pyarrow.types.is_struct(stream.type)
    table = pyarrow.Table.from_struct_array(stream) if is_frame else stream
    return table.to_pandas(date_as_object=False)


def column_names(table: Any) -> list[str] | None:
    """Return a data frame's column names, or None unless it has names and they are unique."""
    names = [str(name) for name in getattr(table, "columns", ())]
    return names if names and len(set(names)) == len(names) else None


def select_columns(table: Any, wanted: list[str] | None) -> Any:
    """A data frame's columns in the order of `wanted`. Anything else is returned as it is."""
    names = column_names(table)
    if not (names and wanted):
        return table
    if missing := [name for name in wanted if name not in names]:
        raise LapexError(f"x lacks columns that the model was fitted on: {', '.join(missing)}.")
    if not hasattr(table, "iloc"):
        raise LapexError(f"lapex can't read a {type(table).__name__}. If it is lazy, collect it.")
    return table.iloc[:, [names.index(name) for name in wanted]]


def select_targets(y: Any, wanted: list[str] | None) -> Any:
    """A frame's targets in the order of `wanted`. One with none of those names stays as it is."""
    names = column_names(y) or []
    if not (wanted and set(wanted) & set(names)):
        return y
    if missing := [name for name in wanted if name not in names]:
        raise LapexError(f"y lacks targets that the model was fitted on: {', '.join(missing)}.")
    return select_columns(y, wanted)


def as_array(values: Any, name: str) -> np.ndarray:
    if hasattr(values, "detach") and not isinstance(values, pd.DataFrame):
        # This is a tensor. NumPy has no type for bfloat16.
        values = values.float() if str(values.dtype) == "torch.bfloat16" else values
        return values.numpy(force=True)
    try:
        return np.asarray(values)
    except ValueError as error:
        raise LapexError(f"The rows of {name} differ in length.") from error


def as_rows(values: Any, name: str, are_indices: bool = False) -> np.ndarray:
    """Convert finite numbers, with rows of any shape, to floats. Indices become int64."""
    cells = as_array(values, name)
    if are_indices:
        if cells.dtype.kind not in "iu":
            raise LapexError(f"{name} must hold whole numbers, and it holds {cells.dtype}.")
        return cells.astype(np.int64, order="C")
    if cells.ndim <= 2:
        return as_matrix(values, name).reshape(cells.shape)
    if cells.dtype == np.float32 and np.isfinite(cells).all():
        return np.require(cells, requirements=["C", "W"])  # images are large, so they aren't copied
    flat = cells.reshape(len(cells), math.prod(cells.shape[1:]))
    return as_matrix(flat, name).reshape(cells.shape)


def as_targets(y: Any, rows: int, shape: Sequence[int]) -> np.ndarray:
    """Convert y to (rows, values). Each of its rows must have this shape, or be flattened."""
    values, size = as_rows(as_pandas(y), "y"), math.prod(shape)
    allowed = [(rows, *shape), (rows, size)]
    if size == 1:
        allowed.append((rows,))
    if values.shape not in allowed:
        raise LapexError(f"y must have the shape {allowed[0]}, and it has {values.shape}.")
    return values.reshape(rows, size).astype(np.float64)


def class_positions(y: Any, rows: int, classes: Iterable[Any]) -> np.ndarray:
    """The position of each row's label among the classes."""
    labels = as_array(y, "y") if hasattr(y, "detach") else np.asarray(as_pandas(y), object)
    if labels.shape not in ((rows,), (rows, 1)):
        raise LapexError(
            f"y must hold one label for each of {rows} rows, and it is {labels.shape}."
        )
    known = {label: position for position, label in enumerate(classes)}
    for row, label in enumerate(found := labels.ravel().tolist()):
        if label not in known:
            raise LapexError(
                f"y holds {label!r} in row {row} (counting from 0), and the model's classes are "
                f"{reprlib.repr(list(known))}."
            )
    return np.array([known[label] for label in found], int)


def as_matrix(values: Any, name: str) -> np.ndarray:
    """Convert (n,) or (n, d) finite numbers to an (n, d) array of float64."""
    cells = as_array(values, name)
    if cells.ndim not in (1, 2) or 0 in cells.shape[1:]:
        raise LapexError(f"{name} must be (rows,) or (rows, columns), and it is {cells.shape}.")
    cells = cells[:, None] if cells.ndim == 1 else cells
    if cells.dtype.kind in "biuf":
        matrix = cells.astype(np.float64, order="C")
    elif cells.dtype.kind in "OUS":
        matrix = np.vectorize(_number, otypes=[np.float64])(cells).copy(order="C")
    else:
        raise LapexError(f"{name} must hold real numbers, and it holds {cells.dtype}.")
    if np.ma.isMaskedArray(values):
        matrix[np.ma.getmaskarray(values).reshape(matrix.shape)] = np.nan
    faults = np.argwhere(~np.isfinite(matrix))
    if len(faults):
        row, column = faults[0]
        names = column_names(values.to_frame() if isinstance(values, pd.Series) else values)
        where = f"'{names[column]}'" if names else column
        is_gap = name == "x" and pd.isna(cells[row, column])
        remedy = ", or fit with `fill_gaps=True`" if is_gap else ""
        raise LapexError(
            f"{name} has no finite number in row {row}, column {where} (counting from 0): it "
            f"holds {cells[row, column]}. Cells like this: {len(faults)}. "
            f"Fix or remove them{remedy}."
        )
    return matrix


def as_classes(y: Any) -> tuple[np.ndarray, list[Any]]:
    """Convert (n,) or (n, 1) labels to one-hot rows. Also return the class of each column.

    The classes are sorted, except that a pandas categorical keeps its order and unused categories.
    """
    labels = y.detach().cpu().numpy() if hasattr(y, "detach") else y
    try:
        table = pd.DataFrame(labels)
    except ValueError as error:
        raise LapexError("y must be one column of classes.") from error
    if table.shape[1] != 1:
        raise LapexError(f"y must be one column of classes, and it is {table.shape}.")
    column = table.iloc[:, 0]
    column = column.astype(np.float32) if column.dtype == np.float16 else column
    column = column.astype("category")
    codes, classes = column.cat.codes.to_numpy(), column.cat.categories.tolist()
    if (codes < 0).any():
        raise LapexError(f"y has no class in row {(codes < 0).argmax()} (counting from 0).")
    if len(classes) < 2:
        raise LapexError(f"Classification needs two classes, and y has {len(classes)}.")
    if (present := len(set(codes))) > len(codes) / 2:
        for label in classes:
            if isinstance(label, int | float) and (label % 1 or present > FEW_CLASSES):
                raise LapexError(
                    f"y holds {label}, and hardly repeats. Is the task regression? "
                    "If not, give the classes as text."
                )
    return np.equal.outer(codes, range(len(classes))).astype(np.float64), _storable(classes)


def _storable(classes: list[Any]) -> list[Any]:
    """Turn classes other than numbers and text into text, since a saved model holds no objects."""
    others = {
        label: label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label)
        for label in classes
        if not isinstance(label, int | float | str)
    }
    for label, text in [*others.items()][:1]:
        kind = type(label).__name__
        warnings.warn(f"y's {kind} classes will come back as text, like {text!r}.", stacklevel=4)
    return [others.get(label, label) for label in classes]


def _number(cell: Any) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError):
        return np.nan
