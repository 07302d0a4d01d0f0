"""SWA-Gaussian (Maddox et al. 2019).

θ ~ N(θ_SWA, T (diag Σ + Σ) / 2), where Σ is the covariance of SWA's iterates, at temperature T.
"""

import torch
from torch import Tensor

from lapex.estimators.averaging.swa import iterates
from lapex.estimators.weight_set import WeightSet
from lapex.networks.energy import Energy


class SWAG(WeightSet):
    def find(self, energy: Energy, steps: int) -> Tensor:
        visited = iterates(self.network.weights, energy, steps, self.settings.snapshots)
        snapshots, members, size = visited.shape
        count = self.settings.samples_each(members)
        spread, mean = torch.std_mean(visited, 0)
        diagonal = spread * self.runtime.normal(count, members, size, dtype=self.dtype)
        blend = self.runtime.normal(count, snapshots, members, dtype=self.dtype)
        low_rank = torch.einsum("ctm,tms->cms", blend, visited - mean) / (snapshots - 1) ** 0.5
        return (mean + (self.settings.temperature / 2) ** 0.5 * (diagonal + low_rank)).flatten(0, 1)
