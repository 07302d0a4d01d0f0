"""A prediction whose posterior can still be widened or narrowed.

Calibration tries many adjustments on the same rows, and `predict` then applies the best. Both go
through a `Forecast`, so they can't disagree.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor

from lapex.estimators.predictive import Predictive
from lapex.networks.heads import SoftmaxHead, entropy


@dataclass(frozen=True)
class Adjustment:
    scale: float = 1.0
    """Multiplies the posterior's covariance. At 0, only the bare network is left."""
    temperature: float = 1.0
    """Divides a classifier's logits."""
    keeps_probabilities: bool = False
    """Whether a classifier gives the bare network's probabilities, whatever the posterior is."""


UNADJUSTED = Adjustment()


class Forecast(ABC):
    @abstractmethod
    def predictive(self, adjustment: Adjustment) -> Predictive: ...

    def probabilities(self, adjustment: Adjustment) -> Tensor:
        """A classifier's probabilities (rows, k) for calibration, which may be cheaper to get."""
        return self.predictive(adjustment).mean


def spread_out(members: Tensor, scale: float) -> Tensor:
    """Multiply the variance of values (members, ...) around their mean."""
    centre = members.mean(0)
    return centre + scale**0.5 * (members - centre)


@dataclass(frozen=True)
class MemberForecast(Forecast):
    """Adjusts any method's finished prediction, by moving its members' outputs."""

    unadjusted: Predictive
    classifies: bool

    def predictive(self, adjustment: Adjustment) -> Predictive:
        found, scale = self.unadjusted, adjustment.scale
        if adjustment == UNADJUSTED:
            return found
        if not self.classifies:
            analytic = None if found.analytic_variance is None else scale * found.analytic_variance
            return Predictive(spread_out(found.means, scale), found.variances, analytic)
        smallest = torch.finfo(found.means.dtype).tiny
        logits = spread_out(found.means.clamp(min=smallest).double().log(), scale)
        probabilities = SoftmaxHead().moments(logits / adjustment.temperature)[0]
        # A classifier's own score, such as a distance, isn't a variance and stays as it is.
        return Predictive(probabilities, entropy(probabilities), found.analytic_variance)
