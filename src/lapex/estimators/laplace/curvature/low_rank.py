"""The full GGN for one noise scale, when there are far fewer target values than weights.

G = JJᵀ then has the rank of J, so its eigenvectors come from a QR decomposition of J and a small
eigenproblem. Outside their span the posterior is the prior. The result equals `Dense`'s.
"""

from functools import cached_property

import torch
from torch import Tensor

from lapex.estimators.laplace.curvature.base import decompose, gram
from lapex.estimators.laplace.curvature.dense import Dense
from lapex.estimators.laplace.likelihoods import OutputCurvature
from lapex.networks.mlp import Trace


class LowRank(Dense):
    """The factors are eigenvectors (size, rank), the variances along them, and the prior's."""

    @property
    def peak_values(self) -> int:
        rank = self.expected_rows * self.subset.outputs
        return 5 * rank * (self.subset.size + rank)

    def start(self) -> None:
        self.columns: list[Tensor] = []
        self.__dict__.pop("eigen", None)

    def add(self, trace: Trace, curvature: OutputCurvature) -> None:
        self.columns.append(self.by_noise(self.subset.jacobian(trace), curvature)[0])

    @cached_property
    def eigen(self) -> tuple[Tensor, Tensor]:
        basis, triangle = torch.linalg.qr(torch.cat(self.columns, 1).double())
        values, vectors = decompose(triangle @ triangle.T)
        return values, basis @ vectors

    def log_determinant(self, prior_precision: Tensor, noise_precision: Tensor) -> Tensor:
        gains = (self.eigen[0] * noise_precision / prior_precision).log1p().sum()
        return gains + self.subset.size * prior_precision.log().sum()

    def factorise(self, prior_precision: Tensor, noise_precision: Tensor) -> list[Tensor]:
        values, vectors = self.eigen
        factors = vectors, 1 / (values * noise_precision + prior_precision), 1 / prior_precision
        return [factor.to(self.dtype).contiguous() for factor in factors]

    def _split(self, trace: Trace) -> tuple[Tensor, Tensor]:
        """Split the Jacobian along and across the eigenvectors, which avoids cancellation."""
        columns = self.subset.jacobian(trace).flatten(1)
        inside = self.factors[0].T @ columns
        return inside, columns.addmm_(self.factors[0], inside, alpha=-1)

    def covariance(self, trace: Trace) -> Tensor:
        _, variances, prior_variance = self.factors
        inside, outside = (p.unflatten(1, (self.subset.outputs, -1)) for p in self._split(trace))
        return gram(inside, variances[:, None]) + prior_variance * gram(outside)

    def variance(self, trace: Trace) -> Tensor:
        (_, variances, prior_variance), (inside, outside) = self.factors, self._split(trace)
        total = variances @ inside.square() + prior_variance * outside.square_().sum(0)
        return total.view(self.subset.outputs, -1).T

    def colour(self, noise: Tensor) -> Tensor:
        vectors, variances, prior_variance = self.factors
        change = (noise @ vectors) * (variances.sqrt() - prior_variance.sqrt())
        return noise * prior_variance.sqrt() + change @ vectors.T
