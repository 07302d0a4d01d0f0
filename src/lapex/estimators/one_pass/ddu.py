"""Deep deterministic uncertainty (Mukhoti et al. 2021).

A softmax network with residual connections is trained with a bound on each hidden layer's spectral
norm. Together these keep different inputs from collapsing to the same features. The softmax entropy
is the aleatoric part. The last features z are given the density q(z) = Σ_c q(c) N(z; μ_c, Σ_c).
The epistemic score is how far log q(z) falls below its highest value on the training rows.
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from lapex.estimators.predictive import Predictive
from lapex.estimators.weight_set import WeightSet
from lapex.networks.descent import backpropagate, minimising
from lapex.networks.energy import Energy
from lapex.networks.mlp import MLP
from lapex.networks.residual import ResidualMLP

JITTER = 1e-3
"""This share of the mean feature variance is added to Σ_c's diagonal, as Σ_c may be singular."""


def bounded(network: MLP, norms: list[Tensor], bound: float) -> Tensor:
    """The weights, with each hidden layer whose norm exceeds the bound scaled down to it."""
    parts = []
    for (weight, bias), norm in zip(network.layers, [*norms, None], strict=True):
        shrunk = weight if norm is None else weight / (norm / bound).clamp(min=1)
        parts += [shrunk.flatten(1), bias.flatten(1)]
    return torch.cat(parts, 1)


class DDU(WeightSet):
    saved = (*WeightSet.saved, "centres", "whitenings", "log_heights")
    centres = whitenings = log_heights = torch.empty(0)
    starts_at_map = False

    def _network_type(self) -> type[MLP]:
        return ResidualMLP if self.settings.residual else super()._network_type()

    def find(self, energy: Energy, steps: int) -> Tensor:
        raw, bound = self.network.weights.clone(), self.settings.spectral_bound
        leading = [self.runtime.normal(size, dtype=self.dtype) for size in self.settings.hidden]
        for _ in minimising(energy, [raw], steps):
            network, norms = self.network.with_weights(raw), []
            for ((weight,), _), vector in zip(network.layers, leading, strict=False):
                with torch.no_grad():  # one power iteration for each step
                    normalize(weight @ (vector @ weight), dim=0, out=vector)
                norms.append((vector @ weight).norm())
            weights = bounded(network, norms, bound)
            backpropagate(energy, weights, energy.prior_energy(raw).sum())
        network = self.network.with_weights(raw.nan_to_num())  # a divergence is caught below
        exact = [torch.linalg.matrix_norm(layer.weight[0], 2) for layer in network.layers[:-1]]
        weights = bounded(self.network.with_weights(raw), exact, bound)
        if weights.isfinite().all():
            features = self.network.with_weights(weights).trace(energy.x).inputs[-1][0].T
            self.fit_density(features, energy.y)
        return weights

    def fit_density(self, features: Tensor, y: Tensor) -> None:
        precise = features.double()
        classes = [precise[members] for members in (y.T > 0) if members.any()]
        self.centres = torch.stack([rows.mean(0) for rows in classes])
        covariances = torch.stack([torch.atleast_2d(rows.T.cov(correction=0)) for rows in classes])
        jitter = JITTER * precise.var(0, correction=0).mean() + 1e-12
        covariances.diagonal(dim1=1, dim2=2).add_(jitter)
        self.whitenings = torch.linalg.cholesky(covariances).inverse().contiguous()
        sizes = precise.new_tensor([len(rows) for rows in classes])
        self.log_heights = sizes.log() + self.whitenings.diagonal(dim1=1, dim2=2).log().sum(1)
        self.log_heights -= self.log_density(features).max()

    def log_density(self, features: Tensor) -> Tensor:
        """Compute log q (rows,) of features (rows, features), relative to the training maximum."""
        whitened = (features.double() - self.centres[:, None]) @ self.whitenings.mT
        return (self.log_heights[:, None] - whitened.square().sum(2) / 2).logsumexp(0)

    def predict(self, x: Tensor) -> Predictive:
        trace = self.network.with_weights(self.weights).trace(x)
        novelty = -self.log_density(trace.inputs[-1][0].T).clamp(max=0)
        return Predictive(*self.heads.moments(trace.output), novelty[:, None].to(self.dtype))
