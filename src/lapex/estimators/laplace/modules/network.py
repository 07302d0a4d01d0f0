"""Gives a user's module the interface that the posterior expects of a network."""

from functools import cached_property
from typing import Any, Self

import torch
from torch import Tensor

from lapex.estimators.laplace.approximation import NetworkKind
from lapex.estimators.laplace.modules import jacobians
from lapex.estimators.laplace.modules.arguments import Arguments, ModuleRows
from lapex.estimators.laplace.modules.exactness import exact_on
from lapex.estimators.laplace.modules.inspection import Facts
from lapex.estimators.laplace.modules.outputs import Layout
from lapex.estimators.laplace.modules.runner import Runner
from lapex.estimators.laplace.subset import Subset
from lapex.estimators.scaled import Scaler
from lapex.networks.mlp import Trace

FORWARD_VALUES = 60_000_000
"""A forward pass takes as many rows as would have about this many activations in training."""


class ModuleState:
    """A module's tensors, which are saved with a model, and what else its networks share."""

    saved = ("tensors",)

    def __init__(self, runner: Runner, facts: Facts, layout: Layout, units: Scaler) -> None:
        """The outputs are divided by the scale of `units`, which the targets are in too."""
        self.runner, self.facts, self.layout, self.units = runner, facts, layout, units
        self.outputs, self.named = facts.outputs, dict(runner.module.named_parameters())
        self.tensors = [tensor.detach() for tensor in self._own_tensors()]

    def _own_tensors(self) -> list[Tensor]:
        return [*self.runner.module.parameters(), *self.runner.module.buffers()]

    def restored(self) -> None:
        for tensor, stored in zip(self._own_tensors(), self.tensors, strict=True):
            tensor.data = stored
        vars(self).pop("weights", None)


class ModuleNetwork(ModuleState):
    """A whole module. Its output is (1, rows · positions, width), as a one-member MLP's is."""

    def __init__(self, runner: Runner, facts: Facts, layout: Layout, units: Scaler) -> None:
        super().__init__(runner, facts, layout, units)
        for name, parameter in self.named.items():
            parameter.requires_grad_(name in facts.bayesian)
        self.parameters = [self.named[name] for name in facts.bayesian]

    @cached_property
    def weights(self) -> Tensor:
        return torch.cat([parameter.detach().flatten() for parameter in self.parameters])

    def encode(self, batch: Arguments) -> tuple[ModuleRows, tuple[int, ...]]:
        """The batch as the posterior takes it, and the shape of the positions in each row."""
        if self.layout.class_axis is None:
            return ModuleRows([batch]), ()
        with torch.no_grad():
            return ModuleRows([batch]), tuple(self.means(batch[:1]).shape[1:-1])

    @staticmethod
    def joined(parts: list[ModuleRows]) -> ModuleRows:
        return ModuleRows([batch for part in parts for batch in part])

    def means(self, batch: Arguments) -> Tensor:
        """The means or the logits: (rows, *positions, k)."""
        return self._in_units(self.layout.means(self.runner(batch), len(batch)))

    def _in_units(self, means: Tensor) -> Tensor:
        return (means / self.units.scale).to(self.runner.dtype)

    def _output(self, batch: Arguments) -> Tensor:
        returned = self.runner(batch)
        means = self._in_units(self.layout.means(returned, len(batch))).flatten(0, -2)
        if self.layout.task != "heteroscedastic":
            return means
        return torch.cat([means, self.layout.log_variances(returned, len(batch)).to(means)], 1)

    @torch.no_grad()
    def __call__(self, x: ModuleRows) -> Tensor:
        size = 1 + FORWARD_VALUES // (1 + self.facts.activations)
        return torch.cat([self._output(part) for batch in x for part in batch.split(size)])[None]

    def trace(self, x: Any) -> Trace:
        return Trace([x], [], {}, self(x))


class ModuleSubset(Subset):
    """Indices count the network's `parameters` as `torch.nn.utils.parameters_to_vector` does."""

    network: Any
    has_layers = is_last_layer = False

    def __init__(self, network: Any, indices: Tensor) -> None:
        self.network, self.indices = network, indices.sort().values
        self.size, self.outputs = len(indices), network.outputs
        self.positions, self.dtype = network.facts.positions, network.runner.dtype
        self.chosen = jacobians.choose(network.parameters, self.indices)

    @property
    def values_per_row(self) -> int:
        """A rough size, since each output's signal is kept for only the chosen units."""
        return 1 + self.network.facts.activations * (4 + self.positions * self.outputs) // 16

    @property
    def shapes(self) -> list[tuple[int, int]]:
        """Each covered parameter as a matrix. The subset must hold all of its entries."""
        sizes = [(len(p) if p.ndim else 1, p.numel()) for p in self.chosen.entries]
        return [(rows, total // rows) for rows, total in sizes]

    @staticmethod
    def all_weights(network: Any) -> Tensor:
        return network.weights

    @classmethod
    def last_layer(cls, network: Any) -> Self:
        layer = {network.named[name] for name in network.facts.last_layer}
        parts = [torch.full((p.numel(),), p in layer) for p in network.parameters]
        return cls(network, torch.cat(parts).nonzero()[:, 0].to(network.runner.device))

    def jacobian(self, trace: Trace) -> Tensor:
        runner, parts = self.network.runner, []
        with exact_on(runner.device, runner.module):
            for batch in trace.inputs[0]:
                columns, _ = jacobians.jacobian(self.network.means, batch, self.chosen)
                parts.append(columns.flatten(0, -3))
        return torch.cat([columns.permute(2, 1, 0) for columns in parts], 2).contiguous()


class SampledModules:
    """Runs the module once for each row of `deviations` (samples, subset size)."""

    def __init__(self, subset: ModuleSubset, deviations: Tensor) -> None:
        self.subset, self.deviations = subset, deviations

    @torch.no_grad()
    def __call__(self, x: ModuleRows) -> Tensor:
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


WHOLE_MODULE = NetworkKind(ModuleSubset, SampledModules)
