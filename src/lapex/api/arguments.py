"""Checks the arguments that several functions of the API share."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import torch
from torch import nn

from lapex.support.errors import LapexError
from lapex.user_data.arrays import as_array, as_matrix, as_pandas

Device = str | torch.device


def whole_number(value: Any, name: str, least: int | None = None) -> int:
    if not isinstance(value, Integral) or (least is not None and int(value) < least):
        bound = "" if least is None else f" of at least {least}"
        raise LapexError(f"{name} must be a whole number{bound}, and it is {value!r}.")
    return int(value)


def usable_device(device: Device) -> torch.device:
    """The curvature is factorised in float64, so the device must be the CPU or a CUDA device."""
    choices = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if torch.cuda.device_count():
        choices.append("cuda")
    if str(device) not in choices:
        raise LapexError(
            f"lapex can't use the device '{device}'. Here it has {', '.join(choices)}."
        )
    return torch.device(device)


def device_for(module: Any, device: Device | None) -> torch.device:
    """The device that was asked for, or else the module's."""
    if not isinstance(module, nn.Module) or (first := next(module.parameters(), None)) is None:
        raise LapexError(
            f"Expected a torch.nn.Module with parameters, not {type(module).__name__}."
        )
    if any(map(nn.parameter.is_lazy, module.parameters())):
        raise LapexError("The module has lazy parameters without a shape. Run it on a batch first.")
    return usable_device(device or first.device)


def refuse_zeros_and_ones(batches_of_y: Iterable[Any], tasks: str) -> None:
    """Targets that came without a task must not look like labels. `tasks` lists the choices."""
    seen: set[float] = set()
    for y in batches_of_y:
        values = as_array(as_pandas(y), "y")
        if values.dtype.kind not in "biuf" or not np.isin(values, (0, 1)).all():
            return
        seen.update(np.unique(values).tolist())
    if len(seen) == 2:
        raise LapexError(f"y holds only zeros and ones, so it may be labels. Pass task={tasks}.")


def row_counts(sample_weight: Any, rows: int) -> np.ndarray:
    """How many times each row counts. Weights whose mean is below 1 are scaled up to that."""
    given = as_array(as_pandas(sample_weight), "sample_weight")
    weights = as_matrix(given if given.ndim else np.full(rows, given), "sample_weight")
    if weights.shape != (rows, 1):
        raise LapexError(
            f"sample_weight needs one number for each of {rows} rows, and it is {given.shape}."
        )
    if (weights < 0).any():
        row = (weights < 0).argmax()
        raise LapexError(f"sample_weight is negative in row {row} (counting from 0).")
    if not weights.any():
        raise LapexError("sample_weight is zero in every row. Some weights must be non-zero.")
    return weights[:, 0] / min(1, weights[weights > 0].mean())
