"""The full GGN over any subset of the weights."""

import torch
from torch import Tensor

from lapex.estimators.laplace.curvature.base import Curvature, Spectrum, blocks, gram
from lapex.estimators.laplace.likelihoods import OutputCurvature
from lapex.networks.mlp import Trace
from lapex.networks.products import batched_product

BLOCK = 128
"""Symmetric and triangular products go by strips of this many rows, which skips half the work."""


class Dense(Curvature):
    """Stores the covariance as one factor, the upper triangular R with H⁻¹ = RᵀR."""

    @property
    def peak_values(self) -> int:
        return (self.noises + 5) * self.subset.size**2

    @property
    def values_per_row(self) -> int:
        jacobian = self.subset.positions * self.subset.outputs * self.subset.size
        return max(super().values_per_row, jacobian)

    def start(self) -> None:
        self.spectrum = Spectrum(self.zeros(self.noises, self.subset.size, self.subset.size))

    def add(self, trace: Trace, curvature: OutputCurvature) -> None:
        columns = self.by_noise(self.subset.jacobian(trace), curvature)
        for strip in blocks(self.subset.size, BLOCK):
            product = batched_product(columns[:, strip], columns[:, : strip.stop].mT)
            self.spectrum.sums[:, strip, : strip.stop] += product

    def log_determinant(self, prior_precision: Tensor, noise_precision: Tensor) -> Tensor:
        if self.noises > 1:
            # Each step has a new matrix, and Cholesky is ten times cheaper than eigenvalues.
            with torch.no_grad():
                precision = self.spectrum.matrix(noise_precision)
                precision.diagonal().add_(prior_precision)
                factor, failed = torch.linalg.cholesky_ex(precision)
            if not failed:
                # d log det H = tr(H⁻¹ dH), so `linear` supplies the gradient. Its value cancels.
                inverse = torch.cholesky_inverse(factor)
                folded = 2 * inverse.tril(-1) + inverse.diagonal().diag()
                traces = self.spectrum.sums.flatten(1) @ folded.flatten()
                linear = noise_precision @ traces + prior_precision.sum() * inverse.trace()
                return 2 * factor.diagonal().log().sum() + (linear - linear.detach())
        return (self.spectrum(noise_precision)[0] + prior_precision).log().sum()

    def factorise(self, prior_precision: Tensor, noise_precision: Tensor) -> list[Tensor]:
        # QR of a square root gives the triangular factor, and unlike Cholesky it can't fail.
        values, vectors = self.spectrum(noise_precision)
        root = (vectors * (values + prior_precision).rsqrt()).T
        return [torch.linalg.qr(root, mode="r").R.to(self.dtype).contiguous()]

    def variance(self, trace: Trace) -> Tensor:
        (factor,) = self.factors
        columns = self.subset.jacobian(trace).flatten(1)
        total = columns.new_zeros(columns.shape[1])
        for strip in blocks(self.subset.size, BLOCK):
            total += (factor[strip, strip.start :] @ columns[strip.start :]).square_().sum(0)
        return total.view(self.subset.outputs, -1).T

    def covariance(self, trace: Trace) -> Tensor:
        return gram(self.subset.linearise(trace).times(self.factors[0]))

    def colour(self, noise: Tensor) -> Tensor:
        return noise @ self.factors[0]
