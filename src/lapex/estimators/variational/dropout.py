"""Variational dropout (Kingma et al. 2015), with a rate for each weight (Molchanov et al. 2017).

θᵢ = μᵢ (1 + √αᵢ ε) is Gaussian dropout, and the α are learned under the log-uniform prior. The
Gaussian prior affects only the MAP weights from which the fit starts.
"""

from torch import Tensor
from torch.nn.functional import softplus

from lapex.estimators.variational.gaussian import DiagonalGaussian
from lapex.estimators.variational.mean_field import MeanField
from lapex.networks.energy import Energy

K1, K2, K3 = 0.63576, 1.87320, 1.48695


def log_uniform_divergence(log_alpha: Tensor) -> Tensor:
    """Molchanov's fit to KL(q ‖ p), which vanishes as a weight is dropped altogether."""
    return K1 - K1 * (K2 + K3 * log_alpha).sigmoid() + softplus(-log_alpha) / 2


class VariationalDropout(MeanField):
    def divergence(self, q: DiagonalGaussian, energy: Energy) -> Tensor:
        log_alpha = 2 * q.log_deviation - (q.mean.square() + 1e-12).log()
        return self.settings.temperature * log_uniform_divergence(log_alpha).sum()
