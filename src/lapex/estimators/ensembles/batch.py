"""BatchEnsemble (Wen et al. 2020).

Member m has the weights W ∘ sₘrₘᵀ in each layer, and separate biases. W is shared, so a member
adds only a few vectors.
"""

from itertools import pairwise

import torch
from torch import Tensor

from lapex.estimators.weight_set import WeightSet
from lapex.networks.descent import backpropagate, minimising
from lapex.networks.energy import Energy
from lapex.networks.mlp import MLP
from lapex.support.runtime import Runtime


def first_vectors(network: MLP, members: int, runtime: Runtime) -> tuple[Tensor, Tensor]:
    """Initialise each member's factors r and s to random signs, and its bias offsets to zero."""
    units = sum(network.sizes[1:])
    signs = 2 * runtime.integers(2, members, sum(network.sizes[:-1]) + units) - 1
    return signs.to(network.weights.dtype), network.weights.new_zeros(members, units)


def member_weights(shared: MLP, factors: Tensor, offsets: Tensor) -> Tensor:
    """Expand factors and offsets, laid out as by `first_vectors`, to weights (members, size)."""
    vectors = factors.split([size for pair in pairwise(shared.sizes) for size in pair], 1)
    layers = zip(vectors[::2], vectors[1::2], offsets.split(list(shared.sizes[1:]), 1), strict=True)
    parts = []
    for (weight, bias), (r, s, offset) in zip(shared.layers, layers, strict=True):
        parts += [(weight * s[:, :, None] * r[:, None]).flatten(1), bias[..., 0] + offset]
    return torch.cat(parts, 1)


class BatchEnsemble(WeightSet):
    starts_at_map = False

    @property
    def vectors(self) -> tuple[Tensor, Tensor]:
        """The fitted rank-1 factors and bias offsets."""
        units = sum(self.network.sizes[1:])
        return self.found[:, :-units], self.found[:, -units:]

    @property
    def weights(self) -> Tensor:
        return member_weights(self.network, *self.vectors)

    def find(self, energy: Energy, steps: int) -> Tensor:
        shared = self.network.weights.clone()
        if self.is_warm:
            vectors = [vector.clone() for vector in self.vectors]
        else:
            vectors = [*first_vectors(self.network, self.settings.members, self.runtime)]
        for _ in minimising(energy, [shared, *vectors], steps):
            weights = member_weights(self.network.with_weights(shared), *vectors)
            backpropagate(energy, weights, energy.prior_energy(weights).mean())
        self.network.weights.copy_(shared)
        return torch.cat(vectors, 1)
