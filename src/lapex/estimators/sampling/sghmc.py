"""Stochastic gradient Hamiltonian Monte Carlo (Chen et al. 2014).

v ← (1 − α) v − η ∇Ũ(θ) + N(0, 2αηT − η²V) and θ ← θ + v, where V is the variance of the batch's
gradient. η is α times SGLD's step, so that the two drift equally fast.
"""

from torch import Tensor

from lapex.estimators.sampling.sgld import SGLD


class SGHMC(SGLD):
    friction = 0.1

    def noise_variance(self, step: Tensor, mean_square: Tensor) -> Tensor:
        from_batches = step.square() * mean_square
        return (super().noise_variance(step, mean_square) - from_batches).clamp_(min=0)
