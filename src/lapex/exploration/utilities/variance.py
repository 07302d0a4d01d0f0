"""Epistemic variance (thesis equation 4.2), summed over the state's dimensions."""

from torch import Tensor

from lapex.exploration.utilities.base import Outcome
from lapex.settings.exploration import UtilitySettings


def variance(outcome: Outcome, settings: UtilitySettings) -> Tensor:
    return outcome.predictive.epistemic.sum(-1)
