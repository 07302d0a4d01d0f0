"""Mean-field variational inference (Blundell et al. 2015).

q(θ) = Πᵢ N(μᵢ, σᵢ²) maximises E_q log p(D | θ) − KL(q ‖ p). The means start at the MAP weights.
"""

from torch import Tensor

from lapex.estimators.variational.gaussian import DiagonalGaussian
from lapex.estimators.weight_set import Bayesian
from lapex.networks.descent import backpropagate, minimising
from lapex.networks.energy import Energy
from lapex.networks.heads import entropy

DRAWS_PER_STEP = 2
MOST_NOISE = 0.9
"""A fit gets a warning if its noise exceeds this share of the targets' variance or entropy."""


class MeanField(Bayesian):
    def divergence(self, q: DiagonalGaussian, energy: Energy) -> Tensor:
        return q.divergence(0, energy.prior, self.settings.temperature)

    def find(self, energy: Energy, steps: int) -> Tensor:
        q = DiagonalGaussian(self.network.weights, self.runtime)
        for _ in minimising(energy, q.parameters, steps):
            backpropagate(energy, q.draw(DRAWS_PER_STEP)[:, 0], self.divergence(q, energy))
        return q.draw(self.settings.samples)[:, 0]

    def _fit_warning(self, x: Tensor, y: Tensor) -> str | None:
        """Warn if q stayed near the prior, as happens with many more weights than rows."""
        variation = entropy(y.mean(0)) if self.settings.classifies else y.var(0, correction=0)
        if not 0 < MOST_NOISE * variation.mean() < self.predict(x).aleatoric.mean():
            return None
        return (
            "may have underfitted: it takes nearly all of y's variation for noise. "
            "Try a smaller `hidden`, or a `temperature` such as 0.1."
        )
