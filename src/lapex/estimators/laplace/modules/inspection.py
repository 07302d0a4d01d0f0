"""Copies a user's module, checks that Laplace can be applied to it, and finds its sizes."""

from copy import deepcopy
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from lapex.errors import LapexError


class Facts(NamedTuple):
    bayesian: list[str]
    """The names of the parameters that a posterior may cover."""
    last_layer: list[str]
    """Those of them that belong to the layer nearest to the output."""
    outputs: int
    activations: int
    """The number of values that a backward pass keeps for each row."""


@torch.no_grad()
def copied(module: nn.Module, device: torch.device) -> nn.Module:
    """Copy a module to a device, in evaluation mode and in at least single precision."""
    # deepcopy refuses tensors that have a graph, which hooks such as weight_norm's leave behind.
    values = (value for part in module.modules() for value in vars(part).values())
    detached = {id(v): v.detach() for v in values if isinstance(v, Tensor) and not v.is_leaf}
    copy = deepcopy(module, detached).to(device).eval()
    is_half = any(parameter.dtype.itemsize < 4 for parameter in copy.parameters())
    return copy.float() if is_half else copy


def flat_output(module: nn.Module, x: Tensor, classifies: bool) -> Tensor:
    """(rows, outputs). A classifier's single logit gets a logit of 0 before it."""
    try:
        output = module(x)
    except torch.OutOfMemoryError:
        raise
    except (RuntimeError, IndexError, TypeError, ValueError) as error:
        raise LapexError(
            f"The module fails on rows of shape {tuple(x.shape[1:])} and type {x.dtype}: {error}"
        ) from error
    if not (isinstance(output, Tensor) and output.shape[:1] == x.shape[:1]):
        found = tuple(output.shape) if isinstance(output, Tensor) else type(output).__name__
        raise LapexError(
            f"The module must return one tensor with a row for each row of x. For {len(x)} rows "
            f"it returns {found}. Wrap it in a module that returns the mean or the logits."
        )
    output = output.reshape(len(x), -1)
    return functional.pad(output, (1, 0)) if classifies and output.shape[1] == 1 else output


def inspect(module: nn.Module, x: Tensor, classifies: bool) -> Facts:
    """Run the module on a few training rows. Frozen parameters stay fixed, unless all are."""
    named = dict(module.named_parameters())
    for name, parameter in named.items():
        if not parameter.isfinite().all():
            raise LapexError(f"The module's parameter '{name}' holds NaN or infinity.")
    bayesian = [name for name, parameter in named.items() if parameter.requires_grad] or [*named]
    for name in bayesian:
        named[name].requires_grad_()
    (one, for_one), (two, for_two) = (_run(module, x[rows], classifies) for rows in ([0], [0, -1]))
    if not two.isfinite().all():
        raise LapexError("The module's output holds NaN or infinity on the first rows of x.")
    if not torch.allclose(one[0], two[0], rtol=0, atol=0.01 * float(two.detach().abs().max())):
        raise LapexError(
            "Even in evaluation mode, the module's output for a row is random or depends on the "
            "other rows. Look for dropout that is always on, or batch norm without running means."
        )
    last = _last_layer(two, {named[name]: name for name in bayesian})
    return Facts(bayesian, last, two.shape[1], max(0, for_two - for_one))


def _run(module: nn.Module, x: Tensor, classifies: bool) -> tuple[Tensor, int]:
    """Returns the output, and the number of values that autograd keeps."""
    sizes = []

    def count(tensor: Tensor) -> Tensor:
        sizes.append(tensor.numel())
        return tensor.detach()

    with torch.enable_grad(), torch.autograd.graph.saved_tensors_hooks(count, lambda kept: kept):
        return flat_output(module, x, classifies), sum(sizes)


def _last_layer(output: Tensor, names: dict[Any, str]) -> list[str]:
    """Search autograd's graph from the output for the nearest layer that has a weight matrix."""
    found: list[Any] = []
    seen, waiting = set(), [output.grad_fn]
    for node in waiting:
        if node is not None and node not in seen:
            seen.add(node)
            waiting += [source for source, _ in node.next_functions]
            if (leaf := getattr(node, "variable", None)) in names:
                found.append(leaf)
    if not found:
        raise LapexError("The module's output has no gradient with respect to its parameters.")
    layer = names[next((p for p in found if p.ndim > 1), found[0])].rpartition(".")[0]
    return [name for name in names.values() if name.rpartition(".")[0] == layer]
