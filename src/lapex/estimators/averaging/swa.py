"""Stochastic weight averaging (Izmailov et al. 2018): θ = 1/T Σₜ θₜ, over later iterates."""

from torch import Tensor

from lapex.estimators.weight_set import WeightSet
from lapex.networks.descent import cycles
from lapex.networks.energy import Energy


def iterates(start: Tensor, energy: Energy, steps: int, snapshots: int) -> Tensor:
    """Return (snapshots, members, size) weights from `steps / 2` more steps at a constant rate."""
    return cycles(energy, start, steps // 2, snapshots, lambda _: 1.0)


class SWA(WeightSet):
    def find(self, energy: Energy, steps: int) -> Tensor:
        return iterates(self.network.weights, energy, steps, self.settings.snapshots).mean(0)
