"""The full GGN over the last layer, without forming it.

Output k depends only on row k of that layer, through the features φ. So G is block diagonal, with
blocks τₖ Σₙ wₙₖ φₙ φₙᵀ. Without weights, all the outputs share one sum and one eigendecomposition.
"""

import torch
from torch import Tensor

from lapex.estimators.laplace.curvature.base import Curvature, decompose
from lapex.estimators.laplace.likelihoods import OutputCurvature
from lapex.networks.mlp import Trace


class LastLayerBlocks(Curvature):
    """The factors are eigenvectors (1 or k, f, f) and the variances along them (k, f)."""

    @property
    def shape(self) -> tuple[int, int, int]:
        features = self.subset.size // self.subset.outputs
        return self.subset.outputs if self.weighted else 1, features, features

    @property
    def peak_values(self) -> int:
        return 4 * torch.Size(self.shape).numel()

    @property
    def values_per_row(self) -> int:
        return 2 * self.shape[0] * self.subset.widest_layer

    def start(self) -> None:
        self.sums = self.zeros(*self.shape)
        self._decomposed: tuple[Tensor, Tensor] | None = None

    def add(self, trace: Trace, curvature: OutputCurvature) -> None:
        features = self.subset.features(trace).double()[None]
        if curvature.root_weights is not None:
            features = features * curvature.root_weights[:, None]
        self.sums.baddbmm_(features, features.mT)

    def _precisions(
        self, prior_precision: Tensor, noise_precision: Tensor
    ) -> tuple[Tensor, Tensor]:
        self._decomposed = self._decomposed or decompose(self.sums)
        values, vectors = self._decomposed
        precisions = values * noise_precision[:, None] + prior_precision
        return precisions.expand(self.subset.outputs, -1), vectors

    def log_determinant(self, prior_precision: Tensor, noise_precision: Tensor) -> Tensor:
        return self._precisions(prior_precision, noise_precision)[0].log().sum()

    def factorise(self, prior_precision: Tensor, noise_precision: Tensor) -> list[Tensor]:
        precisions, vectors = self._precisions(prior_precision, noise_precision)
        return [vectors.to(self.dtype).contiguous(), precisions.reciprocal().to(self.dtype)]

    def variance(self, trace: Trace) -> Tensor:
        vectors, variances = self.factors
        squares = (vectors.mT @ self.subset.features(trace)).square_()
        return (variances[:, None] @ squares)[:, 0].T

    def colour(self, noise: Tensor) -> Tensor:
        vectors, variances = self.factors
        draws = vectors @ (variances.sqrt()[..., None] * noise.T.unflatten(0, variances.shape))
        return self.subset.in_order(draws).T
