"""Kronecker factors for a module's linear head, at a cost that suits a thousand classes.

The head's curvature is B ⊗ A, where A is the mean outer product of its features and B the summed
Hessian of the loss at its outputs. Neither needs a Jacobian, or a k × k matrix for any row.
"""

from typing import Any

import torch
from torch import Tensor

from lapex.estimators.laplace.curvature.base import Curvature, Spectrum
from lapex.estimators.laplace.likelihoods import OutputCurvature
from lapex.estimators.laplace.logits import LogitCovariance, SharedBasisCovariance
from lapex.networks.mlp import Trace


class HeadKronecker(Curvature):
    """The factors are the eigenvectors of B and of A, and each pair's variance (k, features)."""

    subset: Any

    @property
    def shape(self) -> tuple[int, int]:
        return self.subset.outputs, self.subset.size // self.subset.outputs

    @property
    def peak_values(self) -> int:
        outputs, features = self.shape
        return 5 * (outputs**2 + features**2 + outputs * features)

    @property
    def values_per_row(self) -> int:
        return 4 * sum(self.shape)

    def start(self) -> None:
        self.rows = 0
        self.of_outputs, self.of_features = (Spectrum(self.zeros(1, n, n)) for n in self.shape)

    def add(self, trace: Trace, curvature: OutputCurvature) -> None:
        features, hessian = self.subset.features(trace).double(), self.of_outputs.sums[0]
        self.rows += features.shape[1]
        self.of_features.sums[0].addmm_(features, features.T)
        if curvature.root_weights is None:
            hessian.diagonal().add_(features.shape[1])
            return
        weights = curvature.root_weights.double().square()
        hessian.diagonal().add_(weights.sum(1))
        if curvature.probabilities is not None:
            hessian.addmm_(weights, curvature.probabilities.double().T, alpha=-1)

    def _spectrum(
        self, prior_precision: Tensor, noise_precision: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        output_values, output_vectors = self.of_outputs(noise_precision)
        feature_values, feature_vectors = self.of_features(self.zeros(1) + 1 / max(self.rows, 1))
        precisions = torch.outer(output_values, feature_values) + prior_precision
        return output_vectors, feature_vectors, precisions

    def log_determinant(self, prior_precision: Tensor, noise_precision: Tensor) -> Tensor:
        return self._spectrum(prior_precision, noise_precision)[2].log().sum()

    def factorise(self, prior_precision: Tensor, noise_precision: Tensor) -> list[Tensor]:
        *bases, precisions = self._spectrum(prior_precision, noise_precision)
        return [factor.to(self.dtype).contiguous() for factor in (*bases, precisions.reciprocal())]

    def covariance(self, trace: Trace) -> Tensor:
        """Each row's variances (rows, k) along the eigenvectors of B."""
        _, feature_basis, variances = self.factors
        return (self.subset.features(trace).T @ feature_basis).square_() @ variances.T

    def of_logits(self, covariance: Tensor) -> LogitCovariance:
        return SharedBasisCovariance(self.factors[0], covariance)

    def variance(self, trace: Trace) -> Tensor:
        return self.covariance(trace) @ self.factors[0].square().T

    def colour(self, noise: Tensor) -> Tensor:
        output_basis, feature_basis, variances = self.factors
        scaled = noise.unflatten(1, variances.shape) * variances.sqrt()
        return (output_basis @ scaled @ feature_basis.T).flatten(1)
