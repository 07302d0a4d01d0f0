"""From Gaussian logits to class probabilities (thesis section 3.1.3)."""

import math

import torch
from torch import Tensor

from lapex.estimators.base import Categorical, Predictive
from lapex.networks.heads import SoftmaxHead, entropy
from lapex.runtime import Runtime

DRAWS, DRAWS_FOR_INFORMATION = 256, 32


def monte_carlo(
    mean: Tensor, covariance: Tensor, runtime: Runtime, draws: int = DRAWS
) -> Predictive:
    """Sample the logits. All rows share the draws, so no row's result depends on the others."""
    precise = covariance.double()
    diagonal = precise.diagonal(dim1=1, dim2=2)
    jitter = 1e-5 * diagonal.amax(1, keepdim=True) + 1e-30
    jittered = precise + jitter.expand_as(diagonal).diag_embed()
    root = torch.linalg.cholesky_ex(jittered).L.to(mean.dtype)
    noise = runtime.normal(mean.shape[1], draws // 2, dtype=mean.dtype)
    logits = mean[..., None] + root @ torch.cat([noise, -noise], 1)
    return Predictive(*SoftmaxHead().moments(logits.permute(2, 0, 1)))


def _with_information(probabilities: Tensor, information: Tensor) -> Predictive:
    total = entropy(probabilities)
    information = information.clamp(min=0).minimum(total)
    return Predictive(probabilities[None], (total - information)[None], information)


def _shrunk_softmax(logits: Tensor, variances: Tensor) -> Tensor:
    return (logits * (1 + math.pi / 8 * variances).rsqrt()).softmax(1)


def _sampled_information(mean: Tensor, covariance: Tensor, runtime: Runtime) -> Tensor:
    drawn = monte_carlo(mean, covariance, runtime, DRAWS_FOR_INFORMATION)
    return Categorical(**vars(drawn)).epistemic


def probit(mean: Tensor, covariance: Tensor, runtime: Runtime) -> Predictive:
    """Compute softmax(μₖ / √(1 + π Σₖₖ / 8)). The mutual information is estimated by sampling."""
    probabilities = _shrunk_softmax(mean, covariance.diagonal(dim1=1, dim2=2))
    return _with_information(probabilities, _sampled_information(mean, covariance, runtime))


def centred_probit(mean: Tensor, covariance: Tensor, runtime: Runtime) -> Predictive:
    """The probit approximation without the part that all logits share, which the softmax ignores.

    The logits are centred, and each one's variance is that of its lead over the others' mean.
    For two classes this is MacKay's (1992) formula for the difference of the logits.
    """
    precise, classes = covariance.double(), mean.shape[1]
    with_mean = precise.mean(2)
    centred = precise.diagonal(dim1=1, dim2=2) - 2 * with_mean + with_mean.mean(1, keepdim=True)
    of_lead = centred.clamp(min=0) * (classes / max(classes - 1, 1)) ** 2
    probabilities = _shrunk_softmax(mean - mean.mean(1, keepdim=True), of_lead.to(mean.dtype))
    return _with_information(probabilities, _sampled_information(mean, covariance, runtime))


def bridge(mean: Tensor, covariance: Tensor, runtime: Runtime) -> Predictive:
    """The Dirichlet that matches the logits, given that they sum to zero (Hobbhahn et al. 2022).

    αₖ = (1 − 2/K + exp μₖ Σₗ exp(−μₗ) / K²) / Σₖₖ
    """
    mu, sigma, classes = mean.double(), covariance.double(), mean.shape[1]
    with_sum = sigma.sum(2)
    gain = with_sum / with_sum.sum(1, keepdim=True).clamp(min=1e-300)
    mu = mu - gain * mu.sum(1, keepdim=True)
    variances = (sigma.diagonal(dim1=1, dim2=2) - gain * with_sum).clamp(min=1e-300)
    growing = mu + (-mu).logsumexp(1, keepdim=True) - 2 * math.log(classes)
    log_alpha = growing.logaddexp(mu.new_tensor(1 - 2 / classes).log()) - variances.log()

    probabilities = log_alpha.softmax(1)
    total = log_alpha.logsumexp(1, keepdim=True).clamp(max=700).exp()
    gaps = torch.digamma(total + 1) - torch.digamma(probabilities * total + 1)
    information = entropy(probabilities) - (probabilities * gaps).sum(1, keepdim=True)
    return _with_information(probabilities.to(mean.dtype), information.to(mean.dtype))


LINKS = {"centred_probit": centred_probit, "probit": probit, "bridge": bridge, "mc": monte_carlo}
