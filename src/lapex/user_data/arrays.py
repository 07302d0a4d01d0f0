"""Checks users' arrays and data frames, and names the row and column of any fault."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from lapex.errors import LapexError

FEW_CLASSES = 20
"""With more integer labels than this, that hardly repeat, y looks like a regression target."""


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
    return table.iloc[:, [names.index(name) for name in wanted]]


def as_matrix(values: Any, name: str) -> np.ndarray:
    """Convert (n,) or (n, d) finite numbers to an (n, d) array of float64."""
    try:
        cells = np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)
    except ValueError as error:
        raise LapexError(f"The rows of {name} differ in length.") from error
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
        names = column_names(values)
        where = f"'{names[column]}'" if names else column
        raise LapexError(
            f"{name} has no finite number in row {row}, column {where} (counting from 0): it "
            f"holds {cells[row, column]}. Cells like this: {len(faults)}. Fix or remove them."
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
