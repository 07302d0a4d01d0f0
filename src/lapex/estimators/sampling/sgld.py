"""Stochastic gradient Langevin dynamics (Welling and Teh 2011).

θ ← θ − h ∇Ũ(θ) + N(0, 2hT). Each weight's h is `step_size` over the root mean square of its
gradient (Li et al. 2016), since a variance head makes the weights' curvatures differ widely.
"""

import torch
from torch import Tensor

from lapex.estimators.weight_set import Bayesian
from lapex.networks.energy import Energy

MEMORY = 200
"""The moving average of the squared gradient spans about this many steps."""
BURN_IN = 1 / 4


class SGLD(Bayesian):
    friction = 1.0
    """The share of the velocity that is lost in each step. Langevin dynamics loses all of it."""

    @property
    def networks(self) -> int:
        return self.settings.chains

    def noise_variance(self, step: Tensor, mean_square: Tensor) -> Tensor:
        return 2 * self.friction * self.settings.temperature * step

    def find(self, energy: Energy, steps: int) -> Tensor:
        count, burn_in = self.settings.samples_each(self.networks), round(BURN_IN * steps)
        thinning = max(1, (steps - burn_in) // count)
        weights, draws = self.network.weights.clone(), []
        velocity, mean_square = torch.zeros_like(weights), torch.zeros_like(weights)
        for done in range(1, burn_in + count * thinning + 1):
            gradient = energy.gradient(weights)
            mean_square.lerp_(gradient.square(), 1 / min(done, MEMORY))
            step = (mean_square + energy.prior).rsqrt_()
            step *= self.friction * self.settings.step_size
            noise = self.runtime.normal(*weights.shape, dtype=self.dtype)
            velocity.mul_(1 - self.friction).addcmul_(step, gradient, value=-1)
            weights += velocity.addcmul_(self.noise_variance(step, mean_square).sqrt_(), noise)
            if done > burn_in and (done - burn_in) % thinning == 0:
                draws.append(weights.clone())
        return torch.cat(draws)
