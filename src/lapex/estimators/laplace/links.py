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


def probit(mean: Tensor, covariance: Tensor, runtime: Runtime) -> Predictive:
    """Compute softmax(μₖ / √(1 + π Σₖₖ / 8)). The mutual information is estimated by sampling."""
    shrunk = mean * (1 + math.pi / 8 * covariance.diagonal(dim1=1, dim2=2)).rsqrt()
    drawn = Categorical(**vars(monte_carlo(mean, covariance, runtime, DRAWS_FOR_INFORMATION)))
    return _with_information(shrunk.softmax(1), drawn.epistemic)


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


LINKS = {"probit": probit, "bridge": bridge, "mc": monte_carlo}
