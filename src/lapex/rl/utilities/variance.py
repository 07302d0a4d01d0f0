"""Epistemic variance (thesis equation 4.2), summed over the state's dimensions."""

from torch import Tensor

from lapex.rl.settings import UtilitySettings
from lapex.rl.utilities.base import Outcome


def variance(outcome: Outcome, settings: UtilitySettings) -> Tensor:
    return outcome.predictive.epistemic.sum(-1)
