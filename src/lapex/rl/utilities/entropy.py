"""The entropy of a diagonal Gaussian with the epistemic variance (thesis equation 4.3)."""

import math

from torch import Tensor

from lapex.rl.settings import UtilitySettings
from lapex.rl.utilities.base import Outcome


def entropy(outcome: Outcome, settings: UtilitySettings) -> Tensor:
    variance = outcome.predictive.epistemic.clamp(min=settings.variance_floor)
    return 0.5 * variance.log().sum(-1) + variance.shape[-1] / 2 * (1 + math.log(2 * math.pi))
