"""Snapshot ensembles (Huang et al. 2017): one training gives M members.

The learning rate follows M cosine decays, and the weights at the end of each one are kept.
"""

from torch import Tensor

from lapex.estimators.weight_set import WeightSet
from lapex.networks.descent import cycles
from lapex.networks.energy import Energy
from lapex.networks.training import falling

PEAK = 2
"""The peak as a multiple of `learning_rate`, chosen so that the mean rate is `learning_rate`."""


class SnapshotEnsemble(WeightSet):
    starts_at_map = False

    def find(self, energy: Energy, steps: int) -> Tensor:
        start, count = self.network.weights, self.settings.members
        ends = cycles(energy, start, steps, count, lambda share: PEAK * falling(share))
        self.network.weights.copy_(ends[-1])  # where a warm start carries on
        return ends[:, 0]
