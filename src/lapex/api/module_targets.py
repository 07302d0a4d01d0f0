"""Matches a module's output with its targets, and checks labels."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lapex.estimators.laplace.modules.outputs import Layout
from lapex.support.errors import LapexError
from lapex.user_data.arrays import as_array, as_pandas, as_rows

TASKS = ("regression", "classification", "multilabel", "heteroscedastic")
SUM_TOLERANCE = 0.01
"""Soft labels may miss a sum of 1 by this much, as rounded or half-precision ones do."""
LEAST_COPIED_TOKENS = 8
"""Fewer labels may equal their tokens by chance."""


def possible_layouts(task: str, output: tuple[int, ...], y: np.ndarray) -> list[Layout]:
    """The ways in which an output of this shape can belong to y. The rows come first in both."""
    if task not in ("classification", "multilabel") or len(output) < 3 or y.ndim < 2:
        return [Layout(task)]
    if task == "multilabel":  # only a head can tell which axis has the labels
        return [Layout(task, 1), Layout(task, -1), Layout(task)]
    if np.prod(y.shape[1:]) == 1 and sorted(output[1:])[-2] == 1:
        return [Layout(task)]
    layouts = []
    for axis in (1, -1):
        positions = tuple(np.delete(output, axis))[1:]
        is_soft = y.shape[1:] == output[1:] and (output[axis] == 1 or _sum_to_one(y, axis).all())
        is_column = y.ndim == len(output) and y.shape[axis] == 1
        given = tuple(np.delete(y.shape, axis))[1:] if is_column else y.shape[1:]
        if given == positions or is_soft:
            layouts.append(Layout(task, axis))
    if not layouts:
        raise LapexError(
            f"The module's output has the shape {output}, and y has {y.shape}. y must have that "
            "shape without the classes, which are on the second axis or on the last. A single "
            "logit needs such an axis too, of size 1."
        )
    return layouts


def refuse_unshifted(tokens: Tensor, y: Any, ignored_label: int) -> None:
    """Hugging Face's causal language models take their inputs as labels, and shift them inside."""
    inputs, labels = as_array(tokens, "x"), as_array(as_pandas(y), "y")
    if tokens.is_floating_point() or inputs.shape != labels.shape:
        return
    is_counted = labels != ignored_label
    if is_counted.sum() >= LEAST_COPIED_TOKENS and (labels == inputs)[is_counted].all():
        raise LapexError(
            "The labels are the input's own tokens. lapex scores each position's logits against "
            "that position's label, so a model of the next token needs them shifted: "
            f"torch.nn.functional.pad(labels[:, 1:], (0, 1), value={ignored_label})."
        )


def _sum_to_one(shares: np.ndarray, axis: int) -> np.ndarray:
    return (abs(shares.sum(axis) - 1) <= SUM_TOLERANCE) & (shares >= 0).all(axis)


def _refuse(is_bad: np.ndarray, values: np.ndarray, rule: str) -> None:
    if is_bad.any():
        place = tuple(np.argwhere(is_bad)[0])
        raise LapexError(
            f"y holds {values[place]} in row {place[0]} (counting from 0), and {rule}."
        )


def _with_classes_last(
    y: np.ndarray, shape: tuple[int, ...], axis: int | None
) -> np.ndarray | None:
    """y as (rows, *positions, values), if it is shaped like the output. `shape` ends in classes."""
    if axis is None:
        is_match = len(y) == shape[0] and np.prod(y.shape[1:]) == shape[1]
        return y.reshape(shape) if is_match else None
    moved = np.moveaxis(y, axis, -1) if y.ndim == len(shape) else y
    return moved if moved.shape == shape else None


def class_targets(
    y: Any, shape: tuple[int, ...], classes: int, class_axis: int | None, ignored_label: int
) -> Tensor:
    """Convert labels or soft labels to probabilities (*shape, classes). Ignored ones are zeros.

    `shape` is that of the rows and their positions.
    """
    labels = as_array(as_pandas(y), "y")
    if labels.dtype.kind not in "biuf":
        labels = as_rows(labels, "y")
    if (
        labels.ndim
        and (soft := _with_classes_last(labels, (*shape, classes), class_axis)) is not None
    ):
        _refuse(~_sum_to_one(soft, -1), soft, "soft labels must sum to 1. Is task='multilabel'?")
        return torch.tensor(soft / soft.sum(-1, keepdims=True))
    column = _with_classes_last(labels, (*shape, 1), class_axis) if labels.ndim else None
    if column is None and labels.shape != shape:
        wanted = f"{shape[0]} rows" + (f" and {shape[1:]} positions" if shape[1:] else "")
        raise LapexError(f"y must hold one label for each of {wanted}, and it is {labels.shape}.")
    labels = labels.reshape(shape).astype(np.float64)
    is_ignored = labels == ignored_label
    is_known = np.isin(labels, range(classes)) | ((classes == 2) & (labels >= 0) & (labels <= 1))
    rule = f"the classes count from 0 to {classes - 1}. Only {ignored_label} is ignored"
    _refuse(~(is_known | is_ignored), labels, rule)
    known, counts = torch.tensor(np.where(is_ignored, 0, labels)), torch.tensor(~is_ignored)
    if classes == 2:  # a label between 0 and 1 is the second class's probability
        return torch.stack([1 - known, known], -1) * counts[..., None]
    return functional.one_hot(known.long(), classes).float() * counts[..., None]


def label_targets(y: Any, shape: tuple[int, ...], labels: int, class_axis: int | None) -> Tensor:
    """Convert a multi-label y to (*shape, labels), where `shape` has the rows and positions."""
    values = as_rows(as_pandas(y), "y")
    if (found := _with_classes_last(values, (*shape, labels), class_axis)) is None:
        raise LapexError(
            f"y must hold {labels} labels for each of {shape[0]} rows, in the shape of the "
            f"module's output. It is {values.shape}."
        )
    _refuse((found < 0) | (found > 1), found, "each label must lie between 0 and 1")
    return torch.tensor(found)
