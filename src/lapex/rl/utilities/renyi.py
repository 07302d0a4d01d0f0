"""The Jensen-Rényi divergence of the members' Gaussians (thesis equation 4.4)."""

import math

import torch
from torch import Tensor

from lapex.rl.settings import UtilitySettings
from lapex.rl.utilities.base import Outcome


def renyi(outcome: Outcome, settings: UtilitySettings) -> Tensor:
    predictive, ceiling = outcome.predictive, outcome.model.max_variance
    # Tempering makes the variances more alike, so that disagreement in the means dominates.
    tempered = ceiling - settings.tempering * (ceiling - predictive.variances)
    # The divergence saturates at log(members) once they don't overlap. Widening delays that.
    tempered *= settings.widening
    function = outcome.model.runtime.fused(divergence) if outcome.is_imagined else divergence
    return function(predictive.means.mT, tempered.mT)


def divergence(means: Tensor, variances: Tensor) -> Tensor:
    """Compute the divergence (rows,) of diagonal Gaussians (members, dimensions, rows)."""
    members, dimensions, _ = means.shape
    # The overlap D(i, j) is symmetric, so each pair is computed once and counted twice.
    i, j = torch.triu_indices(members, members, offset=1, device=means.device)
    omega, delta = variances[i] + variances[j], means[i] - means[j]
    between = math.log(2) - 0.5 * (omega.log() + delta.square() / omega).sum(1)
    entropies = (variances.log().sum(1) + math.log(2) * dimensions) / 2  # each is −log D(i, i)
    mixture_entropy = 2 * math.log(members) - torch.cat([between, -entropies]).logsumexp(0)
    return mixture_entropy - entropies.mean(0)
