"""Kronecker factors for any module, from its Jacobian: one block for each parameter.

Write a parameter as a matrix, and its weighted gradient for one row and output as M. The block is
B ⊗ A / tr B, with B = Σ MMᵀ and A = Σ MᵀM. That has the exact block's two partial traces. It needs
no knowledge of the layer, and for one row through a linear layer it is exact.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from lapex.estimators.laplace.curvature.base import Layerwise, Spectrum
from lapex.estimators.laplace.likelihoods import OutputCurvature
from lapex.networks.mlp import Trace


class KroneckerOfJacobian(Layerwise):
    """Stores three factors per parameter: the eigenvectors of B and A, and each pair's variance."""

    subset: Any

    @property
    def peak_values(self) -> int:
        factors = sum(rows**2 + columns**2 for rows, columns in self.subset.shapes)
        return 4 * factors + 3 * self.values_per_row

    @property
    def values_per_row(self) -> int:
        jacobian = self.subset.positions * self.subset.outputs * self.subset.size
        return max(super().values_per_row, jacobian)

    def _matrices(self, values: Tensor) -> Iterator[Tensor]:
        """Split values (n, size) into each parameter's matrices (n, rows, columns)."""
        shapes = self.subset.shapes
        parts = values.split([rows * columns for rows, columns in shapes], 1)
        return (part.unflatten(1, shape) for part, shape in zip(parts, shapes, strict=True))

    def start(self) -> None:
        self.spectra = [
            (Spectrum(self.zeros(1, rows, rows)), Spectrum(self.zeros(1, columns, columns)))
            for rows, columns in self.subset.shapes
        ]

    def add(self, trace: Trace, curvature: OutputCurvature) -> None:
        gradients = curvature.applied_to(self.subset.jacobian(trace)).flatten(1).T
        for matrices, (left, right) in zip(self._matrices(gradients), self.spectra, strict=True):
            left.sums += torch.einsum("nij,nkj->ik", matrices, matrices)
            right.sums += torch.einsum("nij,nik->jk", matrices, matrices)

    def _blocks(self, prior_precision: Tensor, noise_precision: Tensor) -> Iterator[list[Tensor]]:
        for left, right in self.spectra:
            left_values, left_vectors = left(noise_precision)
            right_values, right_vectors = right(torch.ones_like(noise_precision))
            shares = right_values / right_values.sum().clamp(min=1e-300)
            yield [left_vectors, right_vectors, torch.outer(left_values, shares) + prior_precision]

    def log_determinant(self, prior_precision: Tensor, noise_precision: Tensor) -> Tensor:
        found = self._blocks(prior_precision, noise_precision)
        return torch.stack([precisions.log().sum() for _, _, precisions in found]).sum()

    def factorise(self, prior_precision: Tensor, noise_precision: Tensor) -> list[Tensor]:
        factors = []
        for *bases, precisions in self._blocks(prior_precision, noise_precision):
            factors += [*bases, precisions.reciprocal()]
        return [factor.to(self.dtype).contiguous() for factor in factors]

    def independent_parts(self, trace: Trace) -> Iterator[tuple[Tensor, Tensor]]:
        jacobian = self.subset.jacobian(trace)
        for index, matrices in enumerate(self._matrices(jacobian.flatten(1).T)):
            left, right, variances = self.factors[3 * index : 3 * index + 3]
            rotated = (left.T @ matrices @ right).flatten(1).T
            yield rotated.unflatten(1, jacobian.shape[1:]), variances.reshape(-1, 1)

    def colour(self, noise: Tensor) -> Tensor:
        draws = []
        for index, matrices in enumerate(self._matrices(noise)):
            left, right, variances = self.factors[3 * index : 3 * index + 3]
            draws.append((left @ (matrices * variances.sqrt()) @ right.T).flatten(1))
        return torch.cat(draws, 1)
