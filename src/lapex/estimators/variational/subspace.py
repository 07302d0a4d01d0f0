"""Subspace inference (Izmailov et al. 2019).

θ = θ_SWA + Pz, where P holds the leading principal components of the iterates around their mean.
q(z) is a Gaussian with a full covariance, fitted to the posterior restricted to that subspace.
"""

import torch
from torch import Tensor

from lapex.estimators.averaging.swa import iterates
from lapex.estimators.variational.base import Variational
from lapex.estimators.variational.gaussian import SPEED
from lapex.networks.descent import backpropagate, minimising
from lapex.networks.energy import Energy

DRAWS_PER_STEP = 4
FIRST_LOG_DEVIATION = -2.0


class Subspace(Variational):
    def find(self, energy: Energy, steps: int) -> Tensor:
        visited = iterates(self.network.weights, energy, steps, self.settings.snapshots)[:, 0]
        centre = visited.mean(0)
        _, lengths, directions = torch.linalg.svd(visited - centre, full_matrices=False)
        rank = min(self.settings.rank, len(visited) - 1, len(lengths))
        basis = (lengths[:, None] * directions)[:rank] / (len(visited) - 1) ** 0.5

        # z = mean + Lε, in units of the iterates' spread. L's diagonal is stored as logarithms.
        mean, triangle = centre.new_zeros(rank), centre.new_zeros(rank, rank)

        def draw(count: int) -> Tensor:
            scales = (FIRST_LOG_DEVIATION + SPEED * triangle.diagonal()).exp()
            noise = scales * self.runtime.normal(count, rank, dtype=self.dtype)
            return centre + (mean + noise + noise @ triangle.triu(1)) @ basis

        for _ in minimising(energy, [mean, triangle], steps):
            weights, entropy = draw(DRAWS_PER_STEP), SPEED * triangle.trace()
            penalty = energy.prior_energy(weights).mean() - self.settings.temperature * entropy
            backpropagate(energy, weights, penalty)
        return draw(self.settings.samples)
