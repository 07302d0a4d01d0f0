"""Kronecker-factored curvature (Ritter et al. 2018): one block for each whole layer.

A layer's weights have the block B ⊗ A, where A is the mean outer product of its inputs and B the
summed outer product of its backward signals. Its biases have the block B, as in laplace-torch.
"""

from collections.abc import Iterator
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

from lapex.estimators.laplace.curvature.base import Layerwise, Spectrum
from lapex.estimators.laplace.jacobians import inputs_with_bias, signals
from lapex.estimators.laplace.likelihoods import OutputCurvature
from lapex.estimators.laplace.subset import mean_sizes
from lapex.networks.mlp import Trace
from lapex.networks.products import batched_product


class Kronecker(Layerwise):
    """Stores three factors per layer: the eigenvectors of B and of A, and each pair's variance."""

    @property
    def shapes(self) -> dict[int, tuple[int, int]]:
        """Each covered layer's number of inputs and of units."""
        every = list(pairwise(mean_sizes(self.subset.network)))
        return {layer: every[layer] for layer in self.subset.parts}

    @property
    def peak_values(self) -> int:
        return sum((self.noises + 4) * u**2 + 4 * i**2 for i, u in self.shapes.values())

    def start(self) -> None:
        self.rows = 0
        self.spectra = {
            layer: (Spectrum(self.zeros(self.noises, u, u)), Spectrum(self.zeros(1, i, i)))
            for layer, (i, u) in self.shapes.items()
        }

    def add(self, trace: Trace, curvature: OutputCurvature) -> None:
        self.rows += trace.output.shape[1]
        for layer, signal in signals(self.subset, trace):
            columns, inputs = self.by_noise(signal, curvature), trace.inputs[layer]
            of_signals, of_inputs = self.spectra[layer]
            of_signals.sums += batched_product(columns, columns.mT)
            of_inputs.sums += batched_product(inputs, inputs.mT)

    def _layer(
        self, layer: int, prior_precision: Tensor, noise_precision: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        of_signals, of_inputs = self.spectra[layer]
        signal_values, signal_vectors = of_signals(noise_precision)
        input_values, input_vectors = of_inputs(noise_precision.new_full((1,), 1 / self.rows))
        with_bias = functional.pad(input_values, (0, 1), value=1.0)
        input_basis = torch.block_diag(input_vectors, input_vectors.new_ones(1, 1))
        return signal_vectors, input_basis, torch.outer(signal_values, with_bias) + prior_precision

    def log_determinant(self, prior_precision: Tensor, noise_precision: Tensor) -> Tensor:
        layers = (self._layer(layer, prior_precision, noise_precision) for layer in self.spectra)
        return torch.stack([precisions.log().sum() for _, _, precisions in layers]).sum()

    def factorise(self, prior_precision: Tensor, noise_precision: Tensor) -> list[Tensor]:
        factors = []
        for layer in self.spectra:
            *bases, precisions = self._layer(layer, prior_precision, noise_precision)
            factors += [*bases, precisions.reciprocal()]
        return [factor.to(self.dtype).contiguous() for factor in factors]

    def _factors_of(self, layer: int) -> list[Tensor]:
        first = 3 * (layer - self.subset.lowest)
        return self.factors[first : first + 3]

    def independent_parts(self, trace: Trace) -> Iterator[tuple[Tensor, Tensor]]:
        for layer, signal in signals(self.subset, trace):
            signal_basis, input_basis, variances = self._factors_of(layer)
            from_inputs = variances @ (input_basis.T @ inputs_with_bias(trace, layer)).square()
            yield torch.tensordot(signal_basis.T, signal, 1), from_inputs

    def colour(self, noise: Tensor) -> Tensor:
        draws = []
        for layer, part in self.subset.parts.items():
            signal_basis, input_basis, variances = self._factors_of(layer)
            scaled = noise[:, part.span].unflatten(1, variances.shape) * variances.sqrt()
            draws.append((signal_basis @ scaled @ input_basis.T)[:, part.units, part.inputs])
        return torch.cat(draws, 1)
