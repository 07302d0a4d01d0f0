"""From Gaussian logits to class probabilities (thesis section 3.1.3)."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from lapex.estimators.laplace.curvature.base import blocks
from lapex.estimators.laplace.logits import LogitCovariance
from lapex.networks.heads import entropy

DRAWS, DRAWS_FOR_INFORMATION = 256, 32
SAMPLED_VALUES = 4_000_000
"""Sampling takes as many rows at a time as have about this many sampled logits."""


class Logits(NamedTuple):
    mean: Tensor
    """(rows, classes), in float64."""
    covariance: LogitCovariance
    scale: float = 1.0
    """Multiplies the covariance."""


def shrunk(logits: Tensor, variances: Tensor) -> Tensor:
    """The logits of the probit approximation, μ / √(1 + π v / 8)."""
    return logits * variances.mul(math.pi / 8).add_(1).rsqrt_()


def probit(logits: Logits) -> Tensor:
    return shrunk(logits.mean, logits.scale * logits.covariance.variances).softmax(1)


def centred_probit(logits: Logits) -> Tensor:
    """The probit approximation without the part that all logits share, which the softmax ignores.

    The logits are centred, and each one's variance is that of its lead over the others' mean.
    For two classes this is MacKay's (1992) formula for the difference of the logits.
    """
    centred = logits.mean - logits.mean.mean(1, keepdim=True)
    return shrunk(centred, logits.scale * logits.covariance.of_leads).softmax(1)


def _sampled(logits: Logits, noise: Tensor) -> Iterator[Tensor]:
    """Yield the probabilities (draws, some rows, classes) of logits in antithetic pairs."""
    rows_at_once = max(1, SAMPLED_VALUES // (2 * noise.numel()))
    for rows in blocks(len(logits.mean), rows_at_once):
        deviations = logits.covariance.deviations(noise, rows)
        both = torch.cat([deviations, -deviations])
        yield logits.mean[rows].add(both, alpha=logits.scale**0.5).softmax(2)


def monte_carlo(logits: Logits, noise: Tensor) -> tuple[Tensor, Tensor]:
    """The mean probabilities, and the mutual information (rows, 1), of sampled logits.

    `noise` is (draws / 2, classes). All rows share it, so no row's result depends on the others.
    """
    means, information = [], []
    for probabilities in _sampled(logits, noise):
        means.append(probabilities.mean(0))
        information.append(entropy(means[-1]) - entropy(probabilities).mean(0))
    return torch.cat(means), torch.cat(information).clamp_(min=0)


def bridge(logits: Logits) -> tuple[Tensor, Tensor]:
    """The mean and the mutual information of the Dirichlet that matches the logits.

    Given that they sum to zero, αₖ = (1 − 2/K + exp μₖ Σₗ exp(−μₗ) / K²) / Σₖₖ
    (Hobbhahn et al. 2022).
    """
    mu, with_sum, classes = logits.mean, logits.covariance.with_sum, logits.mean.shape[1]
    gain = with_sum / with_sum.sum(1, keepdim=True).clamp(min=1e-300)
    mu = mu - gain * mu.sum(1, keepdim=True)
    variances = (logits.covariance.variances - gain * with_sum).clamp(min=1e-300)
    growing = mu + (-mu).logsumexp(1, keepdim=True) - 2 * math.log(classes)
    log_alpha = growing.logaddexp(mu.new_tensor(1 - 2 / classes).log()) - variances.log()

    probabilities = log_alpha.softmax(1)
    log_total = log_alpha.logsumexp(1, keepdim=True) - math.log(max(logits.scale, 1e-300))
    total = log_total.clamp(max=700).exp()
    gaps = torch.digamma(total + 1) - torch.digamma(probabilities * total + 1)
    information = entropy(probabilities) - (probabilities * gaps).sum(1, keepdim=True)
    return probabilities, information.clamp_(min=0)


CLOSED_FORMS = {"centred_probit": centred_probit, "probit": probit}
