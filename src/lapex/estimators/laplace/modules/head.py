"""A module whose last layer is one linear or convolutional head, seen as features and that head.

One forward pass then gives all that the posterior needs, at each pixel or token too. For that pass,
the head's weights get the rows of an identity matrix below them, so that the module returns its
features beside its outputs. That also works in a scripted module, and through linear steps after
the head, such as upsampling.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional

from lapex.estimators.laplace.approximation import NetworkKind
from lapex.estimators.laplace.modules.arguments import Arguments
from lapex.estimators.laplace.modules.inspection import Facts
from lapex.estimators.laplace.modules.network import FORWARD_VALUES, ModuleState
from lapex.estimators.laplace.modules.outputs import Layout, main_tensor
from lapex.estimators.laplace.modules.runner import Runner
from lapex.estimators.laplace.subset import Jacobian, Subset
from lapex.estimators.scaled import Scaler
from lapex.networks.mlp import Trace
from lapex.support.errors import LapexError

MOST_FEATURES = 4096
"""The identity matrix of a wider head would cost more than it saves."""


class Head(NamedTuple):
    """The names of a head's parameters."""

    weight: str
    bias: str | None = None
    has_log_softmax: bool = False
    """Whether a log-softmax follows, which subtracts one number from all of a row's values."""


class HeadNetwork(ModuleState):
    """Its input is what `encode` returns: the head's own outputs, and then its features."""

    def __init__(
        self, runner: Runner, facts: Facts, layout: Layout, units: Scaler, head: Head
    ) -> None:
        super().__init__(runner, facts, layout, units)
        for parameter in runner.module.parameters():  # a scripted module has no requires_grad_
            parameter.requires_grad_(False)
        self.parameters = [self.named[name] for name in (head.weight, head.bias) if name]
        self.has_log_softmax = head.has_log_softmax
        self.head_units = len(self.parameters[0])
        """The head's outputs. That is one less than `outputs` if a single logit is padded."""
        self.features = sum(parameter[0].numel() for parameter in self.parameters)

    def restored(self) -> None:
        super().restored()
        vars(self).pop("widened", None)

    @property
    def matrix(self) -> Tensor:
        """The weights, with the bias as the last column: (head units, features)."""
        return torch.cat([p.detach().reshape(self.head_units, -1) for p in self.parameters], 1)

    @property
    def weights(self) -> Tensor:
        scale = self.units.scale[-self.head_units :, None]
        return (self.matrix / scale).to(self.runner.dtype).flatten()

    @cached_property
    def widened(self) -> list[Tensor]:
        """The head's parameters with an identity matrix below them."""
        matrix = self.matrix
        both = torch.cat([matrix, torch.eye(self.features).to(matrix)])
        parts = both.split([parameter[0].numel() for parameter in self.parameters], 1)
        pairs = zip(parts, self.parameters, strict=True)
        return [part.reshape(-1, *parameter.shape[1:]).contiguous() for part, parameter in pairs]

    @contextmanager
    def _returning_features(self) -> Iterator[None]:
        own, widened = [parameter.data for parameter in self.parameters], self.widened
        try:
            for parameter, values in zip(self.parameters, widened, strict=True):
                parameter.data = values
            yield
        finally:
            for parameter, values in zip(self.parameters, own, strict=True):
                parameter.data = values

    def encode(self, batch: Arguments) -> tuple[Tensor, tuple[int, ...]]:
        """The batch as the posterior takes it, and the shape of the positions in each row."""
        per_row = 1 + self.facts.activations + 4 * self.facts.positions * self.features
        with self._returning_features():
            parts = [
                self.layout.by_position(main_tensor(self.runner(part)), len(part))
                for part in batch.split(1 + FORWARD_VALUES // per_row)
            ]
        both = parts[0] if len(parts) == 1 else torch.cat(parts)
        if self.has_log_softmax:  # the bias's feature is 1, which shows what was subtracted
            both = both + (1 - both[..., -1:])
        return both.detach().flatten(0, -2).to(self.runner.dtype), tuple(both.shape[1:-1])

    @staticmethod
    def joined(parts: list[Tensor]) -> Tensor:
        return torch.cat(parts)

    def trace(self, x: Tensor) -> Trace:
        output, features = x[:, : self.head_units], x[:, self.head_units :]
        if self.layout.task == "regression":
            output = (output / self.units.scale).to(x.dtype)
        return Trace([features.T], [], {}, self.layout.padded(output)[None])

    def __call__(self, x: Tensor) -> Tensor:
        return self.trace(x).output


@torch.no_grad()
def find_head(runner: Runner, facts: Facts, layout: Layout, x: Arguments) -> Head | None:
    """The last layer as a head, if the module's output for x is linear in it as it should be."""
    named = dict(runner.module.named_parameters())
    names = sorted(facts.last_layer, key=lambda name: -named[name].ndim)
    weight, *bias = (named[name] for name in names)
    is_one_layer = weight.ndim > 1 and [p.shape for p in bias] in ([], [weight.shape[:1]])
    if layout.task == "heteroscedastic" or not is_one_layer or weight[0].numel() > MOST_FEATURES:
        return None
    expected = layout.by_position(main_tensor(runner(x)), len(x)).flatten(0, -2)
    heads = [Head(names[0], names[1] if bias else None)]
    if layout.task == "classification" and bias and len(weight) > 1:
        heads.append(heads[0]._replace(has_log_softmax=True))
    for head in heads:
        network = HeadNetwork(runner, facts, layout, Scaler(1, runner.device), head)
        if _explains(network, x, expected):
            return head
    return None


def _explains(network: HeadNetwork, x: Arguments, expected: Tensor) -> bool:
    """Whether the head's output, and its features times its weights, are the module's output."""
    try:
        both = network.encode(x)[0]
    except LapexError:
        return False
    units = network.head_units
    if expected.shape[1] != units or both.shape != (len(expected), units + network.features):
        return False
    output, features = both.split([units, network.features], 1)
    tolerance = 1e-4 * (features.abs() @ network.matrix.abs().T) + 1e-30
    candidates = [output, features @ network.matrix.T]
    if network.has_log_softmax:
        candidates = [logits.log_softmax(1) for logits in candidates]
        tolerance = tolerance.amax(1, keepdim=True) + 1e-5
    return all(((found - expected).abs() <= tolerance).all() for found in candidates)


class HeadJacobian(Jacobian):
    def times(self, changes: Tensor) -> Tensor:
        """Output k depends only on row k of the weights, so the Jacobian needn't be formed."""
        network = self.subset.network
        by_unit = changes.reshape(-1, self.trace.inputs[0].shape[0]) @ self.trace.inputs[0]
        return _padded(by_unit.unflatten(0, (len(changes), -1)), network)


def _padded(by_unit: Tensor, network: Any) -> Tensor:
    """Add the logit of 0 to values (n, head units, rows), if the network has one."""
    missing = network.outputs - network.head_units
    return functional.pad(by_unit, (0, 0, missing, 0)) if missing else by_unit


class HeadSubset(Subset):
    """All of a head's weights, in the order of `HeadNetwork.matrix`."""

    network: Any
    has_layers = False

    def __init__(self, network: Any, indices: Tensor) -> None:
        self.network, self.indices, self.dtype = network, indices, network.runner.dtype
        self.size, self.outputs = len(indices), network.outputs
        self.shapes = [(network.head_units, network.features)]

    @staticmethod
    def all_weights(network: Any) -> Tensor:
        return network.weights

    @classmethod
    def last_layer(cls, network: Any) -> Self:
        size = network.head_units * network.features
        return cls(network, torch.arange(size, device=network.runner.device))

    @property
    def is_last_layer(self) -> bool:
        """Whether each output has a row of the weights, which a padded logit hasn't."""
        return self.outputs == self.network.head_units

    @property
    def widest_layer(self) -> int:
        return max(self.outputs, self.network.features)

    def features(self, trace: Trace) -> Tensor:
        return trace.inputs[0]

    def in_order(self, by_output: Tensor) -> Tensor:
        return by_output.flatten(0, 1)

    def jacobian(self, trace: Trace) -> Tensor:
        features = self.features(trace)
        identity = torch.eye(self.network.head_units).to(features)
        by_unit = (identity[:, None, :, None] * features[:, None]).flatten(0, 1)
        return _padded(by_unit, self.network)

    def linearise(self, trace: Trace) -> Jacobian:
        return HeadJacobian(self, trace)


class SampledHeads:
    """Heads that differ from the trained one by `deviations` (samples, size)."""

    def __init__(self, subset: HeadSubset, deviations: Tensor) -> None:
        self.subset, self.deviations = subset, deviations

    def __call__(self, x: Tensor) -> Tensor:
        trace = self.subset.network.trace(x)
        return trace.output + self.subset.linearise(trace).times(self.deviations).mT


LINEAR_HEAD = NetworkKind(HeadSubset, SampledHeads)
