"""The interface that all curvature structures share.

The generalised Gauss-Newton matrix is G = Σₙ Σₖ τₖ wₙₖ Jₙₖ Jₙₖᵀ, where τₖ = 1/σₖ² is the noise
precision of output k and wₙₖ an optional weight. The posterior precision is H = G + δI. The sums
are kept apart from τ and δ, so that the evidence can be tuned without another pass over the data.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import torch
from torch import Tensor

from lapex.estimators.laplace.likelihoods import OutputCurvature
from lapex.estimators.laplace.logits import DenseCovariance, LogitCovariance
from lapex.estimators.laplace.subset import Subset
from lapex.networks.mlp import Trace
from lapex.networks.products import batched_product
from lapex.support.memory import require_memory
from lapex.support.runtime import Runtime


class Curvature(ABC):
    """A curvature matrix. Call `add` on each chunk, `log_determinant` to tune, then `factorise`."""

    def __init__(self, subset: Subset, noises: int, weighted: bool, rows: int = 0) -> None:
        """`noises` is 1 if the outputs share a noise scale, and k if they don't."""
        self.subset, self.noises, self.weighted = subset, noises, weighted
        self.expected_rows = rows
        self.device, self.dtype = subset.indices.device, subset.dtype
        self.factors: list[Tensor] = []
        """The posterior covariance, in the form that this structure's methods need."""

    @property
    @abstractmethod
    def peak_values(self) -> int:
        """The largest number of float64 values that fitting holds at once."""

    @property
    def values_per_row(self) -> int:
        """The size of the largest temporary that one row adds."""
        return self.subset.values_per_row

    @abstractmethod
    def start(self) -> None:
        """Allocate empty sums."""

    @abstractmethod
    def add(self, trace: Trace, curvature: OutputCurvature) -> None:
        """Add the traced rows, given the loss's curvature at their outputs."""

    @abstractmethod
    def log_determinant(self, prior_precision: Tensor, noise_precision: Tensor) -> Tensor:
        """log det H, differentiable in δ and in τ, which is (noises,)."""

    @abstractmethod
    def factorise(self, prior_precision: Tensor, noise_precision: Tensor) -> list[Tensor]:
        """The `factors` of H⁻¹."""

    @abstractmethod
    def variance(self, trace: Trace) -> Tensor:
        """The diagonal of Jᵀ H⁻¹ J (thesis equation 3.6): (rows, k)."""

    def covariance(self, trace: Trace) -> Tensor:
        """The whole of Jᵀ H⁻¹ J: (rows, k, k). Only structures used by classifiers need it."""
        raise NotImplementedError

    def of_logits(self, covariance: Tensor) -> LogitCovariance:
        """Wrap what `covariance` returned, once its chunks are joined."""
        return DenseCovariance(covariance)

    @abstractmethod
    def colour(self, noise: Tensor) -> Tensor:
        """Turn draws (count, subset size) from N(0, I) into draws from N(0, H⁻¹)."""

    def sample(self, count: int, runtime: Runtime) -> Tensor:
        return self.colour(runtime.normal(count, self.subset.size, dtype=self.dtype))

    def zeros(self, *shape: int) -> Tensor:
        return torch.zeros(shape, dtype=torch.float64, device=self.device)

    def by_noise(self, values: Tensor, curvature: OutputCurvature) -> Tensor:
        """Weight (n, k, rows) values, and group them by noise scale: (noises, n, columns)."""
        values = curvature.applied_to(values)
        return values.flatten(1)[None] if self.noises == 1 else values.transpose(0, 1)

    def check_memory(self) -> None:
        subject = f"This posterior over {self.subset.size:,} weights"
        remedy = "Use laplace_subnet with a smaller `subnet_size`, laplace_last, or `curvature` "
        remedy += "'kronecker' or 'diagonal'."
        require_memory(8 * self.peak_values, self.device, subject, remedy)


class Layerwise(Curvature):
    """A structure in which the outputs are sums of independent terms, one for each unit."""

    @abstractmethod
    def independent_parts(self, trace: Trace) -> Iterator[tuple[Tensor, Tensor]]:
        """Yield each layer's terms: directions (units, k, rows) and variances (units, rows)."""

    def variance(self, trace: Trace) -> Tensor:
        total = trace.output.new_zeros(self.subset.outputs, trace.output.shape[1])
        for directions, variances in self.independent_parts(trace):
            total += torch.sum(directions.square() * variances[:, None], 0)
        return total.T

    def covariance(self, trace: Trace) -> Tensor:
        return torch.stack([gram(*part) for part in self.independent_parts(trace)]).sum(0)


class Spectrum:
    """The eigenvalues of Σₖ τₖ Gₖ. With one noise scale, one decomposition serves every τ."""

    def __init__(self, sums: Tensor) -> None:
        self.sums = sums
        """(noises, n, n), of which only the lower triangles are read."""
        self._shared: tuple[Tensor, Tensor] | None = None

    def matrix(self, noise_precision: Tensor) -> Tensor:
        lower = torch.tensordot(noise_precision, self.sums, 1).tril()
        return lower + lower.tril(-1).T

    def __call__(self, noise_precision: Tensor) -> tuple[Tensor, Tensor]:
        """The eigenvalues, and the eigenvectors as columns."""
        if len(self.sums) > 1:
            return decompose(self.matrix(noise_precision))
        self._shared = self._shared or decompose(self.sums[0])
        return self._shared[0] * noise_precision, self._shared[1]


def decompose(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """Eigendecompose a positive semi-definite matrix, clamping negative rounding errors to 0."""
    values, vectors = torch.linalg.eigh(matrix)
    return values.clamp(min=0), vectors


def gram(columns: Tensor, weights: Tensor | None = None) -> Tensor:
    """Compute Σₙ wₙ cₙcₙᵀ (rows, k, k) from columns c (n, k, rows) and weights w (n, rows)."""
    weighted = columns if weights is None else columns * weights[:, None]
    return batched_product(weighted.permute(2, 1, 0), columns.permute(2, 0, 1))


def blocks(size: int, width: int) -> Iterator[slice]:
    return (slice(start, min(start + width, size)) for start in range(0, size, width))
