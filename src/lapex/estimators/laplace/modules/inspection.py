"""Checks that Laplace can be applied to a user's module, and finds its sizes and its last layer."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from lapex.estimators.laplace.modules.arguments import Arguments
from lapex.estimators.laplace.modules.jacobians import graph_edges
from lapex.estimators.laplace.modules.outputs import Layout
from lapex.estimators.laplace.modules.runner import Runner
from lapex.support.errors import LapexError

INPUT_OF_PRODUCT = {"AddmmBackward0": 1, "MmBackward0": 0, "ConvolutionBackward0": 0}
"""The nodes that layers leave in autograd's graph, and which of their sources is the input."""
RESHAPING = (
    *("View", "UnsafeView", "Reshape", "Squeeze", "Unsqueeze", "Permute", "Transpose"),
    *("Clone", "ToCopy", "ConstantPad", "Select", "Slice", "Upsample", "Alias"),
)
"""The prefixes of the names of the nodes that leave probabilities as they are."""


class Facts(NamedTuple):
    bayesian: list[str]
    """The names of the parameters that a posterior may cover."""
    last_layer: list[str]
    """Those of them that belong to the last layer, or to the last layer of each head."""
    outputs: int
    """The number k of means or logits at each position."""
    activations: int
    """The number of values that a backward pass keeps for each row."""
    positions: int = 1
    """The number of positions, such as pixels, in the first training row."""


def inspect(runner: Runner, x: Arguments, layout: Layout) -> Facts:
    """Run the module on two training rows. Frozen parameters stay fixed, unless all are."""
    named = dict(runner.module.named_parameters())
    for name, parameter in named.items():
        if not parameter.sum().isfinite():
            raise LapexError(f"The module's parameter '{name}' holds NaN or infinity.")
    bayesian = [name for name, parameter in named.items() if parameter.requires_grad] or [*named]
    for parameter in named.values():  # so that the values of frozen layers are counted too
        parameter.requires_grad_()
    (two, for_two), (one, for_one) = (_run(runner, x[rows], layout) for rows in ([0, -1], [0]))
    if not two.isfinite().all():
        raise LapexError("The module's output holds NaN or infinity on the first rows of x.")
    if one.shape[1:] != two.shape[1:] or not alike(one.flatten(1), two.flatten(1)):
        raise LapexError(
            "Even in evaluation mode, the module's output for a row is random or depends on the "
            "other rows. Look for dropout that is always on, or batch norm without running means."
        )
    if layout.task in ("classification", "multilabel") and _are_probabilities(two):
        raise LapexError(
            "lapex needs the module's logits, and it returns probabilities. Remove its final "
            "softmax or sigmoid."
        )
    if layout.task == "heteroscedastic":  # the variance's own weights don't move the mean
        reached = _parameters_behind(two, lambda node: node.next_functions)
        bayesian = [name for name in bayesian if named[name] in reached]
    if len(bayesian) < len(named):
        for name, parameter in named.items():
            parameter.requires_grad_(name in bayesian)
        two = _run(runner, x[[0, -1]], layout)[0]
    last = _last_layer(two, {named[name]: name for name in bayesian})
    positions = two.shape[1:-1].numel()
    return Facts(bayesian, last, two.shape[-1], max(0, for_two - for_one), positions)


def _run(runner: Runner, x: Arguments, layout: Layout) -> tuple[Tensor, int]:
    """Returns the means or the logits, and the number of values that autograd keeps."""
    sizes = []

    def count(tensor: Tensor) -> Tensor:
        sizes.append(tensor.numel())
        return tensor.detach()

    with torch.enable_grad(), torch.autograd.graph.saved_tensors_hooks(count, lambda kept: kept):
        return layout.means(runner(x), len(x)), sum(sizes)


def alike(found: Tensor, expected: Tensor) -> bool:
    """Whether outputs (rows, outputs) agree, to a hundredth of the spread of `expected`."""
    found, expected = found.detach().nan_to_num(), expected.detach().nan_to_num()
    tolerance = 0.01 * (expected.amax(0) - expected.amin(0)).mean() + 2e-5 * expected.abs().max()
    return bool(((found - expected[: len(found)]).abs() <= tolerance).all())


def _are_probabilities(output: Tensor) -> bool:
    node: Any = output.grad_fn
    while node and node.name().startswith(RESHAPING):
        node = node.next_functions[0][0]
    if node and node.name().startswith(("Softmax", "Sigmoid")):
        return True
    return bool((output >= 0).all() and ((output.sum(-1) - 1).abs() < 1e-5).all())


def _parameters_behind(output: Tensor, sources: Any) -> set[Any]:
    return {getattr(node, "variable", None) for node in graph_edges(output, sources)}


def _last_layer(output: Tensor, names: dict[Any, str]) -> list[str]:
    """The parameters that reach the output without passing through another layer's weights."""

    def without_input(node: Any) -> list[Any]:
        sources, place = list(node.next_functions), INPUT_OF_PRODUCT.get(node.name())
        if place is not None and sources[place + 1][0]:  # the weight follows the input
            del sources[place]
        return sources

    found = _parameters_behind(output, without_input)
    if not (last := [name for parameter, name in names.items() if parameter in found]):
        raise LapexError("The module's output has no gradient with respect to its parameters.")
    return last
