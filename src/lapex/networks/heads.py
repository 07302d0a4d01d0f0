"""The likelihoods: a Gaussian with a variance head (thesis section 2.2.2), or a softmax."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class GaussianHeads:
    log_variance_range: tuple[float, float] | None
    """If given, a sigmoid squashes the log-variance into it."""
    beta: float = 0.0
    """Weights each term of the loss by its variance to this power (β-NLL, Seitzer et al. 2022)."""

    def moments(self, output: Tensor) -> tuple[Tensor, Tensor]:
        """Split the output (..., 2k) into the mean and the variance, each (..., k)."""
        mean, log_variance = output.chunk(2, -1)
        if self.log_variance_range:
            low, high = self.log_variance_range
            log_variance = low + (high - low) * log_variance.sigmoid()
        return mean, log_variance.exp()

    def loss(self, output: Tensor, y: Tensor) -> Tensor:
        """Each row's negative log-likelihood, without β."""
        mean, variance = self.moments(output)
        return ((2 * math.pi * variance).log() + (mean - y).square() / variance).sum(-1) / 2

    def loss_gradient(self, output: Tensor, y: Tensor) -> Tensor:
        """The gradient of the summed negative log-likelihood with respect to `output`."""
        mean, variance = self.moments(output)
        error = mean - y
        by_mean = error / variance
        by_variance = 0.5 * (1 - error * by_mean)
        if self.log_variance_range:
            low, high = self.log_variance_range
            squashed = output.chunk(2, -1)[1].sigmoid()
            by_variance *= (high - low) * squashed * (1 - squashed)
        if self.beta:
            weight = variance**self.beta
            by_mean, by_variance = by_mean * weight, by_variance * weight
        return torch.cat([by_mean.mT, by_variance.mT], -2).mT  # laid out as `output` is


def entropy(probabilities: Tensor) -> Tensor:
    """The entropy (..., 1) of probabilities (..., classes)."""
    return torch.special.entr(probabilities).sum(-1, keepdim=True)


def binary_entropy(probabilities: Tensor) -> Tensor:
    """The entropy of each of some independent labels."""
    return torch.special.entr(probabilities) + torch.special.entr(1 - probabilities)


class SoftmaxHead:
    """The categorical likelihood. A target is a row of probabilities, usually one-hot."""

    def moments(self, output: Tensor) -> tuple[Tensor, Tensor]:
        """Return the probabilities (..., classes), and their entropy in place of a variance."""
        probabilities = output.softmax(-1)
        return probabilities, entropy(probabilities)

    def loss(self, output: Tensor, y: Tensor) -> Tensor:
        return -(y * output.log_softmax(-1)).sum(-1)

    def loss_gradient(self, output: Tensor, y: Tensor) -> Tensor:
        return (output.mT.softmax(-2) - y.mT).mT


Heads = GaussianHeads | SoftmaxHead
