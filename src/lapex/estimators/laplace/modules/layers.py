"""Watches a forward pass for layers whose Jacobian is an input times a back-propagated signal.

In a linear layer, ∂f/∂W[u, i] is the sum over positions of signal[u] · input[i], where the signal
is ∂f/∂(the layer's output). The same holds for a convolution, whose inputs are patches, and for
a normalisation layer's scale, whose input is the normalised value. A bias has the input 1.

The watcher sees calls of torch's functions, not modules. So it also follows tied weights, layers
that run twice, and the projections inside attention.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd.graph import GradientEdge, get_gradient_edge
from torch.nn import functional
from torch.overrides import TorchFunctionMode, redispatch_function

_TRANSPOSED = (torch.conv_transpose1d, torch.conv_transpose2d, torch.conv_transpose3d)
_CONVOLUTIONS = (torch.conv1d, torch.conv2d, torch.conv3d)
_LINEAR = "input weight bias"
_ARGUMENTS: dict[Any, str] = {
    functional.linear: _LINEAR,
    functional.layer_norm: "input normalized_shape weight bias eps",
    functional.group_norm: "input num_groups weight bias eps",
    functional.batch_norm: "input running_mean running_var weight bias training momentum eps",
    **dict.fromkeys(_CONVOLUTIONS, f"{_LINEAR} stride padding dilation groups"),
    **dict.fromkeys(_TRANSPOSED, f"{_LINEAR} stride padding output_padding groups dilation"),
}
"""The watched functions, and the names of their arguments in order."""

Arguments = dict[str, Any]


class Use(NamedTuple):
    """One use of a parameter by a layer. Chosen entry j joins `input_of[j]` to `unit_of[j]`."""

    parameter: Tensor
    output: GradientEdge
    read_signal: Callable[[Tensor], Tensor]
    """Turns the gradient at the layer's output into (positions, the units that are needed)."""
    unit_of: Tensor
    inputs: Tensor
    """(positions, the inputs that are needed)"""
    input_of: Tensor


class Watcher(TorchFunctionMode):
    """While it is active, it collects the `uses` of some parameters. It changes no result."""

    def __init__(self, entries: Mapping[Tensor, Tensor]) -> None:
        """`entries` has the chosen positions in each flattened parameter."""
        self.entries = entries
        self.uses: list[Use] = []

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is functional.multi_head_attention_forward:
            with self:  # torch would turn the watcher off inside the function
                return redispatch_function(func, types, args, kwargs)
        output = func(*args, **(kwargs or {}))
        if func not in _ARGUMENTS or not output.requires_grad:
            return output
        arguments = dict(zip(_ARGUMENTS[func].split(), args, strict=False)) | (kwargs or {})
        # A later in-place change to a view would take the view's node out of autograd's graph.
        output = output if output._base is None else output.clone()
        edge = get_gradient_edge(output)
        with torch.no_grad():
            self.uses += self._uses(func, arguments, output, edge)
        return output

    def _uses(
        self, func: Any, arguments: Arguments, output: Tensor, edge: GradientEdge
    ) -> Iterator[Use]:
        weight: Any = arguments.get("weight")
        bias: Any = arguments.get("bias")
        by_unit = _unit_axis_last(func, arguments)

        def use(parameter: Tensor, units: Tensor, inputs: Tensor, input_of: Tensor) -> Use:
            needed, unit_of = units.unique(return_inverse=True)
            read_signal = lambda gradient: _take(by_unit(gradient), needed)  # noqa: E731
            return Use(parameter, edge, read_signal, unit_of, inputs, input_of)

        if func is functional.linear and not (
            weight.ndim == 2 and (bias is None or bias.ndim == 1)
        ):
            return
        if bias in self.entries:
            ones = output.new_ones(by_unit(output).shape[:-1].numel(), 1)
            yield use(bias, self.entries[bias], ones, torch.zeros_like(self.entries[bias]))
        if weight in self.entries:
            units, sources = _units_and_sources(func, arguments, self.entries[weight])
            needed, input_of = sources.unique(return_inverse=True)
            yield use(weight, units, _inputs(func, arguments, needed), input_of)


def _is_convolution(func: Any) -> bool:
    return func in _CONVOLUTIONS or func in _TRANSPOSED


def _unit_axis_last(func: Any, arguments: Arguments) -> Callable[[Tensor], Tensor]:
    """Returns a function that views the layer's output with its units on the last axis."""
    if func is functional.linear:
        return lambda values: values
    if func is functional.layer_norm:
        axes = len(arguments["normalized_shape"])
        return lambda values: values.flatten(-axes)
    axis = 1 - arguments["weight"].ndim if _is_convolution(func) else 1
    return lambda values: values.movedim(axis, -1)


def _take(values: Tensor, needed: Tensor) -> Tensor:
    return values.index_select(-1, needed).view(-1, len(needed))


def _units_and_sources(func: Any, arguments: Arguments, entries: Tensor) -> tuple[Tensor, Tensor]:
    """The output unit and the input that each of a weight's entries joins.

    A convolution's inputs are numbered by channel, and then by the place in the kernel.
    """
    weight = arguments["weight"]
    if func is functional.linear:
        return entries // weight.shape[1], entries % weight.shape[1]
    if not _is_convolution(func):
        return entries, entries
    first, second, kernel = len(weight), weight.shape[1], weight.shape[2:].numel()
    outer = entries // (second * kernel)
    group = outer // (first // arguments.get("groups", 1))
    inner = group * second + entries // kernel % second
    units, channels = (inner, outer) if func in _TRANSPOSED else (outer, inner)
    return units, channels * kernel + entries % kernel


def _inputs(func: Any, arguments: Arguments, needed: Tensor) -> Tensor:
    """The needed inputs at each of the output's positions: (positions, needed)."""
    values, weight = arguments["input"], arguments["weight"]
    if func is functional.linear:
        return _take(values, needed)
    by_unit = _unit_axis_last(func, arguments)
    if not _is_convolution(func):
        plain = {"weight": None, "bias": None}
        if func is functional.batch_norm and arguments.get("training"):
            plain |= {"running_mean": None, "running_var": None}  # else they would move twice
        return _take(by_unit(func(**arguments | plain)), needed)
    # Kernels that hold a single 1 copy out the patches, whatever the stride and the padding are.
    kernel = weight.shape[2:]
    picks = functional.one_hot(needed % kernel.numel(), kernel.numel()).to(weight.dtype)
    copying = {
        "input": values.index_select(1 - weight.ndim, needed // kernel.numel()),
        "weight": picks.view(-1, 1, *kernel),
        "bias": None,
        "groups": len(needed),
    }
    return by_unit(func(**arguments | copying)).reshape(-1, len(needed))
