"""Gives a user's module the interface that the posterior expects of lapex's own MLP."""

from typing import Any, Self

import torch
from torch import Tensor, nn

from lapex.estimators.laplace.modules import jacobians
from lapex.estimators.laplace.modules.inspection import Facts, flat_output
from lapex.estimators.laplace.subset import Subset
from lapex.networks.mlp import Trace

FORWARD_VALUES = 20_000_000
"""A forward pass takes as many rows as have about this many activations."""


class ModuleNetwork:
    """A module whose output is flattened to (1, rows, outputs), as a one-member MLP's is."""

    heads = 1
    saved = ("tensors",)

    def __init__(self, module: nn.Module, facts: Facts, classifies: bool) -> None:
        self.module, self.classifies = module, classifies
        self.outputs, self.last_layer = facts.outputs, facts.last_layer
        self.named = dict(module.named_parameters())
        for name, parameter in self.named.items():
            parameter.requires_grad_(name in facts.bayesian)
        self.parameters = [self.named[name] for name in facts.bayesian]
        self.tensors = [tensor.detach() for tensor in (*module.parameters(), *module.buffers())]
        self.weights = torch.cat([parameter.detach().flatten() for parameter in self.parameters])
        self.activations = facts.activations

    def restored(self) -> None:
        own = (*self.module.parameters(), *self.module.buffers())
        for tensor, stored in zip(own, self.tensors, strict=True):
            tensor.data = stored
        self.weights = torch.cat([parameter.detach().flatten() for parameter in self.parameters])

    def forward(self, x: Tensor) -> Tensor:
        return flat_output(self.module, x, self.classifies)

    @torch.no_grad()
    def __call__(self, x: Tensor) -> Tensor:
        parts = x.split(1 + FORWARD_VALUES // (1 + self.activations))
        return torch.cat([self.forward(part.clone()) for part in parts])[None]

    def trace(self, x: Tensor) -> Trace:
        return Trace([x], [], {}, self(x))


class ModuleSubset(Subset):
    """Indices count the network's `parameters` as `torch.nn.utils.parameters_to_vector` does."""

    network: Any
    has_layers = is_last_layer = False

    def __init__(self, network: Any, indices: Tensor) -> None:
        self.network, self.indices = network, indices.sort().values
        self.size, self.outputs = len(indices), network.outputs
        self.chosen = jacobians.choose(network.parameters, self.indices)

    @property
    def values_per_row(self) -> int:
        """A rough size, since each output's signal is kept for only the chosen units."""
        return 1 + self.network.activations * (4 + self.outputs) // 16

    @staticmethod
    def all_weights(network: Any) -> Tensor:
        return network.weights

    @classmethod
    def last_layer(cls, network: Any) -> Self:
        layer = {network.named[name] for name in network.last_layer}
        parts = [torch.full((p.numel(),), p in layer) for p in network.parameters]
        return cls(network, torch.cat(parts).nonzero()[:, 0].to(network.weights.device))

    def jacobian(self, trace: Trace) -> Tensor:
        columns, _ = jacobians.jacobian(self.network.forward, trace.inputs[0], self.chosen)
        return columns.permute(2, 1, 0).contiguous()


class SampledModules:
    """Runs the module once for each row of `deviations` (samples, subset size)."""

    def __init__(self, subset: ModuleSubset, deviations: Tensor) -> None:
        self.subset, self.deviations = subset, deviations

    @torch.no_grad()
    def __call__(self, x: Tensor) -> Tensor:
        entries, outputs = self.subset.chosen.entries, []
        means = [parameter.take(at) for parameter, at in entries.items()]
        try:
            for deviation in self.deviations:
                parts = deviation.split([len(mean) for mean in means])
                for (parameter, at), mean, part in zip(entries.items(), means, parts, strict=True):
                    parameter.put_(at, mean + part)
                outputs.append(self.subset.network(x))
        finally:
            for (parameter, at), mean in zip(entries.items(), means, strict=True):
                parameter.put_(at, mean)
        return torch.cat(outputs)
