"""Fast geometric ensembling (Garipov et al. 2018).

From the MAP weights, short triangular cycles of the learning rate walk along a path of low loss.
The weights at the lowest rate of each cycle become one member.
"""

from torch import Tensor

from lapex.estimators.weight_set import WeightSet
from lapex.networks.descent import cycles
from lapex.networks.energy import Energy

LOWEST, HIGHEST = 0.01, 2
"""The range of the learning rate, as multiples of `learning_rate`."""


def triangle(share: float) -> float:
    return HIGHEST - (HIGHEST - LOWEST) * abs(2 * share - 1)


class FastGeometric(WeightSet):
    def find(self, energy: Energy, steps: int) -> Tensor:
        start, count = self.network.weights, self.settings.members
        return cycles(energy, start, steps // 2, count, triangle)[:, 0]
