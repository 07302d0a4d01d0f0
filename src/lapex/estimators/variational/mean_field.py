"""Mean-field variational inference (Blundell et al. 2015).

q(θ) = Πᵢ N(μᵢ, σᵢ²) maximises E_q log p(D | θ) − KL(q ‖ p). The means start at the MAP weights.
"""

from torch import Tensor

from lapex.estimators.variational.base import Variational
from lapex.estimators.variational.gaussian import DiagonalGaussian
from lapex.networks.descent import backpropagate, minimising
from lapex.networks.energy import Energy

DRAWS_PER_STEP = 2


class MeanField(Variational):
    def divergence(self, q: DiagonalGaussian, energy: Energy) -> Tensor:
        return q.divergence(0, energy.prior, self.settings.temperature)

    def find(self, energy: Energy, steps: int) -> Tensor:
        q = DiagonalGaussian(self.network.weights, self.runtime)
        for _ in minimising(energy, q.parameters, steps):
            backpropagate(energy, q.draw(DRAWS_PER_STEP)[:, 0], self.divergence(q, energy))
        return q.draw(self.settings.samples)[:, 0]
