"""Base classes of the methods that find a set of weight vectors and average their predictions."""

from abc import abstractmethod
from dataclasses import replace

import torch
from torch import Tensor

from lapex.estimators.base import Estimator
from lapex.estimators.predictive import Predictive
from lapex.networks.energy import Energy
from lapex.networks.heads import GaussianHeads
from lapex.networks.training import check_finite, member_groups
from lapex.support.loops import Loops


class WeightSet(Estimator):
    saved: tuple[str, ...] = (*Estimator.saved, "found")
    found = torch.empty(0)
    """What `find` returned."""
    starts_at_map = True
    """If False, `find` starts from random weights or, if `is_warm`, from its last result."""

    @abstractmethod
    def find(self, energy: Energy, steps: int) -> Tensor:
        """Return the weights (count, size) to predict with. One full training takes `steps`."""

    @property
    def weights(self) -> Tensor:
        """The weights to predict with. Override this if `find` returns a more compact form."""
        return self.found

    @property
    def is_warm(self) -> bool:
        """Whether this is a refit that carries on from the last fit."""
        return self.settings.warm_start and bool(len(self.found))

    def prepare(self, x: Tensor, y: Tensor, loops: Loops) -> None:
        """Train to the MAP weights, or only cross-validate to choose the number of steps."""
        if self.starts_at_map or self.settings.validation_folds:
            super().fit(x, y, loops)

    def fit(self, x: Tensor, y: Tensor, loops: Loops) -> None:
        self.prepare(x, y, loops)
        for _ in loops.range("finding weights", 1):
            if not (self.starts_at_map or self.is_warm):
                self.network.initialise(self.runtime, self.settings.initialisation)
            steps = self.held_out.steps if self.held_out else self.settings.steps_for(len(x))
            self.found = self.find(self.energy(x, y), steps).contiguous()
            check_finite(self.network.with_weights(self.weights))

    def outputs_at(self, x: Tensor, weights: Tensor) -> Tensor:
        groups = member_groups(self.network.with_weights(weights))
        return torch.cat([network(x).mT for _, network in groups]).mT

    def predict(self, x: Tensor) -> Predictive:
        return Predictive(*self.heads.moments(self.outputs_at(x, self.weights)))


class Bayesian(WeightSet):
    """A method that approximates p(θ | D)^(1/T) over all weights, the variance head's included.

    It therefore uses the plain likelihood (no β-NLL), no early stopping and no noise correction.
    """

    def energy(self, x: Tensor, y: Tensor) -> Energy:
        heads = replace(self.heads, beta=0) if isinstance(self.heads, GaussianHeads) else self.heads
        return replace(super().energy(x, y), heads=heads)

    def prepare(self, x: Tensor, y: Tensor, loops: Loops) -> None:
        if self.starts_at_map:
            self.trainer.fit(x, y, loops, self.rows_of(x).counts)
