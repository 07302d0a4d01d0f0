"""A multilayer perceptron with a leading member axis, and its backward sweep.

All of a member's weights are one row of a (members, size) tensor, in the order of
`torch.nn.utils.parameters_to_vector`. The sweep is written out rather than left to autograd: it
then fills preallocated gradients, and at small sizes it takes half the time.

Inside the network, features come before rows: (members, features, rows).
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from lapex.networks.products import batched_product
from lapex.networks.settings import Initialisation
from lapex.support.runtime import Runtime


class Activation(NamedTuple):
    """An activation. Both functions may overwrite their first argument, to save memory traffic."""

    apply: Callable[[Tensor], Tensor]
    chain: Callable[[Tensor, Tensor], Tensor]
    """Multiplies a gradient by the derivative, given the tensor that `apply` was called on."""


SHARPNESS = 4
_aten = torch.ops.aten
ACTIVATIONS = {
    "swish": Activation(
        functional.silu, lambda g, z: _aten.silu_backward.grad_input(g, z, grad_input=g)
    ),
    # z·sigmoid(4z): it bends nearly as tightly as ReLU, and is smooth enough to linearise.
    "sharp_swish": Activation(
        lambda z: functional.silu(z.mul_(SHARPNESS)).div_(SHARPNESS),
        lambda g, z: _aten.silu_backward.grad_input(g, z, grad_input=g),
    ),
    "tanh": Activation(
        torch.tanh_, lambda g, a: _aten.tanh_backward.grad_input(g, a, grad_input=g)
    ),
    "relu": Activation(torch.relu_, lambda g, a: g.mul_(a.sign())),
}

Masks = dict[int, Tensor]
"""Multipliers (members, width, rows) of hidden layers' outputs, by layer."""


class Layer(NamedTuple):
    weight: Tensor
    """(members, outputs, inputs)"""
    bias: Tensor
    """(members, outputs, 1)"""

    def __call__(self, inputs: Tensor) -> Tensor:
        return batched_product(self.weight, inputs).add_(self.bias)  # on a CPU, faster than baddbmm

    def shared(self, inputs: Tensor) -> Tensor:
        """A one-member layer applied to each of several passes (passes, inputs, rows)."""
        return batched_product(self.weight.expand(len(inputs), -1, -1), inputs).add_(self.bias)


class Trace(NamedTuple):
    """The intermediate values of a forward pass, which the backward sweep needs."""

    inputs: list[Tensor]
    """Each layer's inputs: (members, inputs, rows)."""
    hidden: list[Tensor]
    """The tensor that each hidden layer's activation was applied to, for `Activation.chain`."""
    masks: Masks
    output: Tensor
    """(members, rows, outputs)"""


def weight_count(sizes: Sequence[int]) -> int:
    return sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))


class MLP:
    saved = ("weights",)
    heads = 2
    """The outputs are split into this many equal parts, of which the first is the mean."""

    def __init__(self, sizes: Sequence[int], activation: str, weights: Tensor) -> None:
        """`sizes` runs from the inputs to the outputs, and `weights` is (members, size)."""
        self.sizes, self.activation_name, self.weights = tuple(sizes), activation, weights
        self.activation = ACTIVATIONS[activation]
        self.members = len(weights)
        self.layers: list[Layer] = []
        rest = weights
        for inputs, outputs in pairwise(sizes):
            weight, bias, rest = rest.tensor_split([inputs * outputs, (inputs + 1) * outputs], 1)
            self.layers.append(Layer(weight.unflatten(1, (outputs, inputs)), bias.unsqueeze(2)))

    @classmethod
    def random(
        cls,
        sizes: Sequence[int],
        activation: str,
        members: int,
        runtime: Runtime,
        dtype: torch.dtype = torch.float32,
        initialisation: Initialisation = "torch",
    ) -> "MLP":
        weights = torch.empty(members, weight_count(sizes), device=runtime.device, dtype=dtype)
        network = cls(sizes, activation, weights)
        network.initialise(runtime, initialisation)
        return network

    def initialise(self, runtime: Runtime, initialisation: Initialisation = "torch") -> None:
        """Draw new weights, as `torch.nn.Linear` does or by Xavier's rule."""
        if initialisation == "xavier":
            self._initialise_as_max(runtime)
            return
        self.weights.uniform_(-1, 1, generator=runtime.generator)
        for layer in self.layers:
            for tensor in layer:
                tensor.mul_(layer.weight.shape[2] ** -0.5)

    def _initialise_as_max(self, runtime: Runtime) -> None:
        """Xavier's rule as in MAX: uniform, but normal in the last layer, with zero biases."""
        for layer in self.layers:
            _, outputs, inputs = layer.weight.shape
            deviation = (2 / (inputs + outputs)) ** 0.5
            if layer is self.layers[-1]:
                layer.weight.normal_(0, deviation, generator=runtime.generator)
            else:
                bound = 3**0.5 * deviation
                layer.weight.uniform_(-bound, bound, generator=runtime.generator)
            layer.bias.zero_()

    def with_weights(self, weights: Tensor) -> "MLP":
        """Return a network of the same architecture that uses `weights` without copying them."""
        return type(self)(self.sizes, self.activation_name, weights)

    def _enter(self, x: Tensor) -> Tensor:
        return x.mT.expand(self.members, -1, -1)

    def __call__(self, x: Tensor) -> Tensor:
        """(rows, inputs) or (members, rows, inputs) → (members, rows, outputs)"""
        values = self._enter(x)
        for layer in self.layers[:-1]:
            values = self.activation.apply(layer(values))
        return self.layers[-1](values).mT

    def trace(self, x: Tensor, masks: Masks | None = None) -> Trace:
        """A forward pass that keeps its intermediate values."""
        inputs, hidden, masks = [self._enter(x)], [], masks or {}
        for index, layer in enumerate(self.layers[:-1]):
            hidden.append(layer(inputs[-1]))
            values = self.activation.apply(hidden[-1])
            inputs.append(values * masks[index] if index in masks else values)
        return Trace(inputs, hidden, masks, self.layers[-1](inputs[-1]).mT)

    def sweep(self, trace: Trace, output_gradient: Tensor) -> Iterator[tuple[int, Tensor]]:
        """Each layer's index and the gradient at its pre-activations, from the last layer down."""
        signal = output_gradient.mT
        for index in range(len(self.layers) - 1, 0, -1):
            yield index, signal
            signal = batched_product(self.layers[index].weight.mT, signal)
            if index - 1 in trace.masks:
                signal *= trace.masks[index - 1]
            signal = self.activation.chain(signal, trace.hidden[index - 1])
        yield 0, signal

    def weight_gradient(self, trace: Trace, output_gradient: Tensor, into: "MLP") -> None:
        """Overwrite the weights of `into` with the gradient, summed over rows."""
        for index, signal in self.sweep(trace, output_gradient):
            weight, bias = into.layers[index]
            batched_product(signal, trace.inputs[index].mT, out=weight)
            torch.sum(signal, 2, keepdim=True, out=bias)

    def input_gradient(self, trace: Trace, output_gradient: Tensor) -> Tensor:
        """Backpropagate a gradient (members, rows, outputs) to (members, rows, inputs)."""
        *_, (_, signal) = self.sweep(trace, output_gradient)
        return batched_product(self.layers[0].weight.mT, signal).mT


class OneHeadedMLP(MLP):
    """A classifier's network, all of whose outputs are logits."""

    heads = 1
