"""The Jensen-Rényi divergence of the members' Gaussians (thesis equation 4.4)."""

import math

from torch import Tensor

from lapex.exploration.utilities.base import Outcome
from lapex.settings.exploration import UtilitySettings


def renyi(outcome: Outcome, settings: UtilitySettings) -> Tensor:
    predictive, ceiling = outcome.predictive, outcome.model.max_variance
    # Tempering draws the variances together, so that disagreement about the mean counts most.
    tempered = ceiling - settings.tempering * (ceiling - predictive.variances)
    return outcome.model.runtime.fused(divergence)(predictive.means.mT, tempered.mT)


def divergence(means: Tensor, variances: Tensor) -> Tensor:
    """(members, dimensions, rows), of diagonal Gaussians → (rows,)"""
    members, dimensions, _ = means.shape
    omega, delta = variances[:, None] + variances, means[:, None] - means
    log_overlaps = -0.5 * (omega.log() + delta.square() / omega).sum(2)
    mixture_entropy = 2 * math.log(members) - log_overlaps.logsumexp((0, 1))
    return mixture_entropy - variances.log().sum(1).mean(0) / 2 - math.log(2) * dimensions / 2
