"""The diagonal of the GGN, from the squares of each layer's inputs and backward signals."""

from collections.abc import Iterator

from torch import Tensor

from lapex.estimators.laplace.curvature.base import Layerwise
from lapex.estimators.laplace.jacobians import inputs_with_bias, signals
from lapex.estimators.laplace.likelihoods import OutputCurvature
from lapex.networks.mlp import Trace


class Diagonal(Layerwise):
    """Stores the covariance as one factor, the variance of each weight."""

    @property
    def peak_values(self) -> int:
        return (2 * self.noises + 4) * self.subset.size

    def start(self) -> None:
        self.sums = self.zeros(self.noises, self.subset.size)

    def add(self, trace: Trace, curvature: OutputCurvature) -> None:
        for layer, signal in signals(self.subset, trace):
            if part := self.subset.parts.get(layer):
                squares = self.by_noise(signal, curvature).square()
                per_row = squares.unflatten(2, (-1, signal.shape[2])).sum(2)
                products = per_row @ inputs_with_bias(trace, layer).square().T
                self.sums[:, part.span] += products[:, part.units, part.inputs]

    def log_determinant(self, prior_precision: Tensor, noise_precision: Tensor) -> Tensor:
        return (noise_precision @ self.sums + prior_precision).log().sum()

    def factorise(self, prior_precision: Tensor, noise_precision: Tensor) -> list[Tensor]:
        return [(noise_precision @ self.sums + prior_precision).reciprocal().to(self.dtype)]

    def independent_parts(self, trace: Trace) -> Iterator[tuple[Tensor, Tensor]]:
        for layer, signal in signals(self.subset, trace):
            if part := self.subset.parts.get(layer):
                inputs = inputs_with_bias(trace, layer)
                variances = inputs.new_zeros(len(signal), len(inputs))
                variances[part.units, part.inputs] = self.factors[0][part.span]
                yield signal, variances @ inputs.square()

    def colour(self, noise: Tensor) -> Tensor:
        return noise * self.factors[0].sqrt()


class DiagonalOfJacobian(Diagonal):
    """The same for a network whose layers are unknown, from the squares of its Jacobian."""

    @property
    def peak_values(self) -> int:
        return super().peak_values + 3 * self.values_per_row

    @property
    def values_per_row(self) -> int:
        jacobian = self.subset.positions * self.subset.outputs * self.subset.size
        return max(super().values_per_row, jacobian)

    def add(self, trace: Trace, curvature: OutputCurvature) -> None:
        self.sums += self.by_noise(self.subset.jacobian(trace), curvature).square().sum(2)

    def independent_parts(self, trace: Trace) -> Iterator[tuple[Tensor, Tensor]]:
        yield self.subset.jacobian(trace), self.factors[0][:, None]
