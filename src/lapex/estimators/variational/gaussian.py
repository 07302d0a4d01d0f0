"""A trainable diagonal Gaussian, used as the variational distribution q."""

import torch
from torch import Tensor

from lapex.support.runtime import Runtime

FIRST_LOG_DEVIATION = -4.0
SPEED = 4
"""A log standard deviation has farther to go than a weight, so it moves this many times faster."""


class DiagonalGaussian:
    def __init__(self, mean: Tensor, runtime: Runtime) -> None:
        """`mean` is (components, size)."""
        self.mean, self.runtime = mean.clone(), runtime
        self.parameters = [self.mean, torch.zeros_like(mean)]

    @property
    def log_deviation(self) -> Tensor:
        return FIRST_LOG_DEVIATION + SPEED * self.parameters[1]

    def draw(self, count: int) -> Tensor:
        """Draw (count, components, size) samples that are differentiable in the parameters."""
        noise = self.runtime.normal(count, *self.mean.shape, dtype=self.mean.dtype)
        return torch.addcmul(self.mean, self.log_deviation.exp(), noise)

    def divergence(self, centre: float, precision: float | Tensor, temperature: float) -> Tensor:
        """E[−log p] − T·H[q] for a Gaussian prior p. At T = 1 this is KL(q ‖ p) + a constant."""
        log_deviation = self.log_deviation
        squares = (self.mean - centre).square() + (2 * log_deviation).exp()
        return (precision / 2 * squares - temperature * log_deviation).sum() / len(self.mean)
