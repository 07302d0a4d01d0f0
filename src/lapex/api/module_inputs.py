"""Turns what users pass for a module into its arguments, and splits a batch into x and y."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lapex.estimators.laplace.modules.arguments import Arguments, mapped
from lapex.support.errors import LapexError
from lapex.user_data.arrays import as_array, as_pandas, as_rows, select_columns

TARGET_KEYS = ("labels", "label", "targets", "target", "y")
"""The keys under which a batch that is a mapping may have its targets."""


def _is_positional(x: Any) -> bool:
    """A tuple of tensors is several inputs, and a tuple of plain numbers is one."""
    return isinstance(x, tuple) and any(
        np.ndim(item) if _is_array(item) else _is_nested(item) for item in x
    )


def _is_array(value: Any) -> bool:
    return hasattr(value, "shape")


def _is_nested(value: Any) -> bool:
    return isinstance(value, Mapping) or _is_positional(value)


def is_one_input(x: Any) -> bool:
    return not _is_nested(x)


def _as_tensor(values: Any) -> Tensor:
    """Keep the type of the numbers. Text that spells numbers becomes floats."""
    if isinstance(values, Tensor):
        return values.detach()
    cells = as_array(values := as_pandas(values), "x")
    if cells.dtype.kind not in "biuf" or np.ma.isMaskedArray(values):
        cells = as_rows(values, "x")
    return torch.from_numpy(np.require(cells, requirements=["C", "W"]))


def _converted(value: Any) -> Any:
    """An input among several. Flags, numbers and lists of text reach the module as they are."""
    if isinstance(value, Mapping):
        return {key: _converted(inner) for key, inner in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], str):
        return value
    if isinstance(value, list) and value and isinstance(value[0], Tensor) and value[0].ndim:
        return value
    return _as_tensor(value) if _is_array(value) or isinstance(value, list) else value


def several_inputs(x: Any) -> Arguments:
    """A tuple is positional arguments, and a mapping is keywords."""
    if isinstance(x, Mapping):
        positional, keywords = (), mapped(_converted, dict(x))
    else:
        positional, keywords = mapped(_converted, tuple(x)), {}
    tensors = [t for t in Arguments(positional, keywords, 0).tensors() if t.ndim]
    if not tensors:
        raise LapexError("x has no tensor or array with the rows on its first axis.")
    return Arguments(positional, keywords, len(tensors[0]))


def one_input(x: Any, columns: list[str] | None = None, list_type: str | None = None) -> Tensor:
    """A tensor, an array or a frame. A plain list gets `list_type`, if that loses nothing."""
    if not isinstance(x, Tensor):
        x = select_columns(as_pandas(x), columns)
    tensor = _as_tensor(x)
    if not tensor.ndim:
        raise LapexError("x must have the rows on its first axis, and it is a single number.")
    if tensor.is_floating_point() and not math.isfinite(tensor.sum()):
        as_rows(x, "x")  # this names the cell
    if list_type and not _is_array(x):
        cast = tensor.to(getattr(torch, list_type))
        return cast if cast.is_floating_point() or (cast == tensor).all() else tensor
    return tensor


def split_batch(batch: Any, positional_inputs: int | None = None) -> tuple[Any, Any]:
    """A batch's inputs, and its targets or None.

    `positional_inputs` is the number that the module takes, if that is known. Otherwise the last of
    several items is the targets.
    """
    if isinstance(batch, Mapping):
        key = next((key for key in TARGET_KEYS if key in batch), None)
        keywords = {name: value for name, value in batch.items() if name != key}
        if positional_inputs == 1 and len(keywords) == 1:
            return next(iter(keywords.values())), batch.get(key)
        return keywords, batch.get(key)
    if not isinstance(batch, tuple | list):
        return batch, None
    # Collation turns a tuple of inputs into a list.
    items = [tuple(item) if _is_collated(item) else item for item in batch]
    if len(items) == 1 or (len(items) == positional_inputs and is_one_input(items[0])):
        return (items[0] if len(items) == 1 else tuple(items)), None
    *inputs, targets = items
    return (inputs[0] if len(inputs) == 1 else tuple(inputs)), targets


def _is_collated(item: Any) -> bool:
    return (
        isinstance(item, list) and bool(item) and isinstance(item[0], Tensor) and item[0].ndim > 0
    )
