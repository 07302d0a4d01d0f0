"""The rank-1 Bayesian neural network (Dusenberry et al. 2020).

It is a batch ensemble whose r and s are random. Their q is a mixture of Gaussians, one for each
member, that minimises −E_q log p(D | W, r, s) + KL(q ‖ p) − log p(W). W is a point estimate.
"""

import torch
from torch import Tensor

from lapex.estimators.ensembles.batch import BatchEnsemble, first_vectors, member_weights
from lapex.estimators.variational.base import Variational
from lapex.estimators.variational.gaussian import DiagonalGaussian
from lapex.networks.descent import backpropagate, minimising
from lapex.networks.energy import Energy

PRIOR_DEVIATION = 0.3
"""The prior standard deviation of each entry of r and s. The prior mean is 1."""


class Rank1(Variational, BatchEnsemble):
    saved = (*BatchEnsemble.saved, "q_parameters")
    q_parameters = torch.empty(0)
    """The parameters of q, kept for a warm start."""

    def find(self, energy: Energy, steps: int) -> Tensor:
        settings, shared = self.settings, self.network.weights.clone()
        signs, offsets = first_vectors(self.network, settings.members, self.runtime)
        q = DiagonalGaussian(1 + PRIOR_DEVIATION * signs, self.runtime)
        if self.is_warm:
            for parameter, last in zip(q.parameters, self.q_parameters, strict=True):
                parameter.copy_(last)
            offsets.copy_(self.vectors[1][: settings.members])
        precision = (PRIOR_DEVIATION * settings.prior_scale) ** -2
        for _ in minimising(energy, [shared, offsets, *q.parameters], steps):
            weights = member_weights(self.network.with_weights(shared), q.draw(1)[0], offsets)
            prior = energy.prior_energy(shared).sum() + energy.prior_energy(offsets).mean()
            backpropagate(energy, weights, prior + q.divergence(1, precision, settings.temperature))
        self.network.weights.copy_(shared)
        self.q_parameters = torch.stack(q.parameters)
        count = settings.samples_each(settings.members)
        return torch.cat([q.draw(count).flatten(0, 1), offsets.repeat(count, 1)], 1)
