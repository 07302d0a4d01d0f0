"""Copies a user's module, checks that Laplace can be applied to it, and finds its sizes."""

from copy import deepcopy
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils._pytree import tree_leaves

from lapex.errors import LapexError
from lapex.estimators.laplace.modules.jacobians import graph_edges

INPUT_OF_PRODUCT = {"AddmmBackward0": 1, "MmBackward0": 0, "ConvolutionBackward0": 0}
"""The nodes that layers leave in autograd's graph, and which of their sources is the input."""


class Facts(NamedTuple):
    bayesian: list[str]
    """The names of the parameters that a posterior may cover."""
    last_layer: list[str]
    """Those of them that belong to the last layer, or to the last layer of each head."""
    outputs: int
    activations: int
    """The number of values that a backward pass keeps for each row."""


@torch.no_grad()
def copied(module: nn.Module, device: torch.device) -> nn.Module:
    """Copy a module to a device, in evaluation mode and in at least single precision."""
    # deepcopy refuses tensors that have a graph, which hooks such as weight_norm's leave behind.
    values = tree_leaves([vars(part) for part in module.modules()])
    detached = {id(v): v.detach() for v in values if isinstance(v, Tensor) and not v.is_leaf}
    copy = deepcopy(module, detached).to(device).eval()
    is_half = any(parameter.dtype.itemsize < 4 for parameter in copy.parameters())
    return copy.float() if is_half else copy


def flat_output(module: nn.Module, x: Tensor, classifies: bool) -> Tensor:
    """(rows, outputs). A classifier's single logit gets a logit of 0 before it."""
    try:
        with torch.autocast(x.device.type, enabled=False):
            output = module(x)
    except torch.OutOfMemoryError:
        raise
    except (RuntimeError, IndexError, TypeError, ValueError) as error:
        raise LapexError(
            f"The module fails on rows of shape {tuple(x.shape[1:])} and type {x.dtype}: {error}"
        ) from error
    if not (isinstance(output, Tensor) and (len(x) == 1 or output.shape[:1] == x.shape[:1])):
        found = tuple(output.shape) if isinstance(output, Tensor) else type(output).__name__
        raise LapexError(
            f"The module must return one tensor with a row for each row of x. For {len(x)} rows "
            f"it returns {found}. Wrap it in a module that returns the mean or the logits."
        )
    output = output.reshape(len(x), -1)
    return functional.pad(output, (1, 0)) if classifies and output.shape[1] == 1 else output


def inspect(module: nn.Module, x: Tensor, classifies: bool) -> Facts:
    """Run the module on two training rows. Frozen parameters stay fixed, unless all are."""
    named = dict(module.named_parameters())
    for name, parameter in named.items():
        if not parameter.isfinite().all():
            raise LapexError(f"The module's parameter '{name}' holds NaN or infinity.")
    bayesian = [name for name, parameter in named.items() if parameter.requires_grad] or [*named]
    for parameter in named.values():  # so that the values of frozen layers are counted too
        parameter.requires_grad_()
    (two, for_two), (one, for_one) = (_run(module, x[rows], classifies) for rows in ([0, -1], [0]))
    if not two.isfinite().all():
        raise LapexError("The module's output holds NaN or infinity on the first rows of x.")
    if not alike(one, two):
        raise LapexError(
            "Even in evaluation mode, the module's output for a row is random or depends on the "
            "other rows. Look for dropout that is always on, or batch norm without running means."
        )
    for name, parameter in named.items():
        parameter.requires_grad_(name in bayesian)
    last = _last_layer(
        _run(module, x[[0, -1]], classifies)[0], {named[name]: name for name in bayesian}
    )
    return Facts(bayesian, last, two.shape[1], max(0, for_two - for_one))


def _run(module: nn.Module, x: Tensor, classifies: bool) -> tuple[Tensor, int]:
    """Returns the output, and the number of values that autograd keeps."""
    sizes = []

    def count(tensor: Tensor) -> Tensor:
        sizes.append(tensor.numel())
        return tensor.detach()

    with torch.enable_grad(), torch.autograd.graph.saved_tensors_hooks(count, lambda kept: kept):
        return flat_output(module, x, classifies), sum(sizes)


def alike(found: Tensor, expected: Tensor) -> bool:
    """Whether outputs (rows, outputs) agree, to a hundredth of the spread of `expected`."""
    found, expected = found.detach().nan_to_num(), expected.detach().nan_to_num()
    tolerance = 0.01 * (expected.amax(0) - expected.amin(0)).mean() + 2e-5 * expected.abs().max()
    return bool(((found - expected[: len(found)]).abs() <= tolerance).all())


def _last_layer(output: Tensor, names: dict[Any, str]) -> list[str]:
    """The parameters that reach the output without passing through another layer's weights."""

    def without_input(node: Any) -> list[Any]:
        sources, place = list(node.next_functions), INPUT_OF_PRODUCT.get(node.name())
        if place is not None and sources[place + 1][0]:  # the weight follows the input
            del sources[place]
        return sources

    found = {getattr(node, "variable", None) for node in graph_edges(output, without_input)}
    if not (last := [name for parameter, name in names.items() if parameter in found]):
        raise LapexError("The module's output has no gradient with respect to its parameters.")
    return last
