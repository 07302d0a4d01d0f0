"""Checks users' arrays and data frames, and names the row and column of any fault."""

from typing import Any

import numpy as np

from lapex.errors import LapexError


def column_names(table: Any) -> list[str] | None:
    """A data frame's column names, if they tell its columns apart."""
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
    """(n,) or (n, d) of finite numbers → (n, d) in float64"""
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


def _number(cell: Any) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError):
        return np.nan
