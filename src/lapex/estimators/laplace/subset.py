"""Which weights are Bayesian (thesis section 3.1.2, subnetwork inference).

The posterior covers the *mean network*: the two-headed network without the last layer's rows for
the variance head. Indices count its weights as `torch.nn.utils.parameters_to_vector` does.
"""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor

from lapex.estimators.laplace.jacobians import inputs_with_bias, jacobian
from lapex.networks.mlp import MLP, Trace, weight_count


def mean_sizes(network: MLP) -> tuple[int, ...]:
    return (*network.sizes[:-1], network.sizes[-1] // network.heads)


def mean_weights(network: MLP) -> Tensor:
    """The mean network's weights, as one vector."""
    layers = zip(network.layers, mean_sizes(network)[1:], strict=True)
    return torch.cat([tensor[0, :units].flatten() for layer, units in layers for tensor in layer])


class Part(NamedTuple):
    """A subset's weights in one layer. Weight i joins `inputs[i]` to `units[i]`."""

    span: slice
    """The positions of these weights within the subset."""
    units: Tensor
    inputs: Tensor
    """A bias is the weight of one more input, which is always 1."""


class Jacobian:
    """The Jacobian of some rows' k outputs with respect to a subset."""

    def __init__(self, subset: "Subset", trace: Trace) -> None:
        self.subset, self.trace = subset, trace

    @cached_property
    def dense(self) -> Tensor:
        """(size, k, rows)"""
        return self.subset.jacobian(self.trace)

    def times(self, changes: Tensor) -> Tensor:
        """The outputs' changes (n, k, rows) for these changes (n, size) of the weights."""
        return torch.tensordot(changes, self.dense, 1)


class Subset:
    has_layers = True
    """Whether the network is an MLP, whose layers' inputs and signals a curvature may use."""
    positions = 1
    """At how many positions, such as pixels, each row has k outputs."""

    def __init__(self, network: MLP, indices: Tensor) -> None:
        self.network, self.indices = network, indices.sort().values
        self.size, self.outputs = len(indices), mean_sizes(network)[-1]
        self.dtype = network.weights.dtype
        self.parts: dict[int, Part] = {}
        """By layer index. Layers without a Bayesian weight are absent."""
        offset = start = 0
        for layer, (inputs, units) in enumerate(pairwise(mean_sizes(network))):
            stop = int((self.indices < offset + (inputs + 1) * units).sum())
            local = self.indices[start:stop] - offset
            is_bias = local >= inputs * units
            if stop > start:
                self.parts[layer] = Part(
                    slice(start, stop),
                    torch.where(is_bias, local - inputs * units, local // inputs),
                    torch.where(is_bias, inputs, local % inputs),
                )
            offset, start = offset + (inputs + 1) * units, stop
        self.lowest = min(self.parts)
        lowest_part = self.parts[self.lowest]
        self.lowest_units, self.lowest_rows = lowest_part.units.unique(return_inverse=True)
        """The subset's distinct units in its lowest layer, and each weight's index among them."""

    @staticmethod
    def all_weights(network: MLP) -> Tensor:
        return mean_weights(network)

    @classmethod
    def everything(cls, network: MLP) -> "Subset":
        size = len(cls.all_weights(network))
        return cls(network, torch.arange(size, device=network.weights.device))

    @classmethod
    def last_layer(cls, network: MLP) -> "Subset":
        sizes = mean_sizes(network)
        first, size = weight_count(sizes[:-1]), weight_count(sizes)
        return cls(network, torch.arange(first, size, device=network.weights.device))

    @classmethod
    def largest(cls, network: MLP, scores: Tensor, size: int) -> "Subset":
        """The `size` weights with the highest scores, or all if there are no more than that."""
        return cls(network, scores.topk(min(size, len(scores))).indices)

    def jacobian(self, trace: Trace) -> Tensor:
        """(size, k, rows)"""
        return jacobian(self, trace)

    def linearise(self, trace: Trace) -> Jacobian:
        return Jacobian(self, trace)

    def features(self, trace: Trace) -> Tensor:
        """The last layer's inputs, with a row of ones for its bias: (features, rows)."""
        return inputs_with_bias(trace, -1)

    def in_order(self, by_output: Tensor) -> Tensor:
        """Put values (k, features, n) for the last layer's weights in the subset's order."""
        (part,) = self.parts.values()
        return by_output[part.units, part.inputs]

    @property
    def widest_layer(self) -> int:
        return max(self.network.sizes)

    @property
    def values_per_row(self) -> int:
        """The size of the largest temporary that a row adds to the backward sweep."""
        return self.outputs * self.widest_layer

    @property
    def is_last_layer(self) -> bool:
        last = len(self.network.layers) - 1
        return self.lowest == last and self.size == weight_count(mean_sizes(self.network)[last:])
