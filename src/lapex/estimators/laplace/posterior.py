"""The Gaussian N(θ_MAP, H⁻¹) over a subset of a network's weights (thesis equation 3.3)."""

import math
from collections.abc import Iterable

import torch
from torch import Tensor

from lapex.estimators.laplace import evidence
from lapex.estimators.laplace.curvature.base import Curvature, blocks
from lapex.estimators.laplace.curvature.dense import Dense
from lapex.estimators.laplace.curvature.diagonal import Diagonal, DiagonalOfJacobian
from lapex.estimators.laplace.curvature.kronecker import Kronecker
from lapex.estimators.laplace.curvature.last_layer import LastLayerBlocks
from lapex.estimators.laplace.curvature.low_rank import LowRank
from lapex.estimators.laplace.subset import Subset
from lapex.networks.heads import GaussianHeads

CHUNK_VALUES = 5_000_000
"""Rows are processed in chunks whose largest temporary has about this many values."""

Batches = Iterable[tuple[Tensor, Tensor]]
"""Pairs of x (rows, inputs) and y (rows, k)."""

SHAPES: dict[str, type[Curvature]] = {"full": Dense, "kronecker": Kronecker, "diagonal": Diagonal}


class Posterior:
    def __init__(
        self,
        subset: Subset,
        curvature: str = "full",
        noise_per_output: bool = False,
        weighting: GaussianHeads | None = None,
        rows: int | None = None,
    ) -> None:
        """`rows` is the number of training rows. If there are few, a low-rank form is used.

        With `weighting`, the noise variance is σ² times the variance head's output, not σ² alone.
        """
        self.subset, self.network, self.weighting = subset, subset.network, weighting
        has_blocks = curvature == "full" and subset.is_last_layer and self.network.heads > 1
        shape = LastLayerBlocks if has_blocks else SHAPES[curvature]
        noises = subset.outputs if noise_per_output else 1
        if shape is Dense and noises == 1 and rows and 2 * rows * subset.outputs <= subset.size:
            shape = LowRank
        if shape is Diagonal and not subset.has_layers:
            shape = DiagonalOfJacobian
        self.curvature = shape(subset, noises, weighting is not None, rows or 0)

    @property
    def chunk_rows(self) -> int:
        return max(1, CHUNK_VALUES // self.curvature.values_per_row)

    def fit(self, x: Tensor, y: Tensor) -> None:
        self.fit_batches([(x, y)])

    def fit_batches(self, batches: Batches) -> None:
        """Accumulate the terms of the evidence in one pass over the data."""
        self.curvature.check_memory()
        self.curvature.start()
        self.rows = 0
        weights = self.subset.all_weights(self.network)[self.subset.indices]
        self.squared_norm = weights.double().square().sum()
        self.squared_errors = self.curvature.zeros(self.subset.outputs)
        self.log_root_weights = self.curvature.zeros()
        for x, y in batches:
            self.rows += len(x)
            for chunk in blocks(len(x), self.chunk_rows):
                trace = self.network.trace(x[chunk])
                self.curvature.add(trace, self.observe(trace.output[0], y[chunk]))

    def observe(self, output: Tensor, y: Tensor) -> Tensor | None:
        """Add rows to the likelihood. Return the square roots of their GGN weights, (k, rows)."""
        errors, root_weights = (output[:, : self.subset.outputs] - y).T.double(), None
        if self.weighting:
            root_weights = self.weighting.moments(output)[1].rsqrt().T
            errors = errors * root_weights
            self.log_root_weights += root_weights.double().log().sum()
        self.squared_errors += errors.square().sum(1)
        return root_weights

    def log_likelihood(self, noise: Tensor) -> Tensor:
        per_output = self.squared_errors / (2 * noise**2)
        per_output = per_output + self.rows * (noise * math.sqrt(2 * math.pi)).log()
        return self.log_root_weights - per_output.sum()

    def log_evidence(self, prior_precision: Tensor, noise: Tensor) -> Tensor:
        """log p(D | θ_MAP) + log p(θ_MAP) − ½ log det(H / 2π). The thesis omits the second term."""
        log_likelihood = self.log_likelihood(noise)
        log_prior = self.subset.size * prior_precision.log() - prior_precision * self.squared_norm
        log_determinant = self.curvature.log_determinant(prior_precision, noise**-2)
        return log_likelihood + (log_prior.sum() - log_determinant) / 2

    def maximise_evidence(self, steps: int | None) -> tuple[Tensor, Tensor]:
        start = self.curvature.zeros(1 + self.curvature.noises)
        return evidence.maximise(self.log_evidence, steps, start)

    def tune(
        self,
        steps: int | None,
        prior_scale: float = 1.0,
        temperature: float = 1.0,
        fixed_prior: float | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Find the prior precision and noise that maximise the evidence, and factorise there.

        `prior_scale` multiplies the prior's standard deviation, and `temperature` the covariance.
        A `fixed_prior` is taken as the prior precision instead, with a noise scale of 1.
        """
        if fixed_prior is None:
            prior_precision, noise = self.maximise_evidence(steps)
        else:
            prior_precision = self.curvature.zeros(1) + fixed_prior
            noise = self.curvature.zeros(self.curvature.noises) + 1
        prior_precision = prior_precision / prior_scale**2
        self.factorise(prior_precision / temperature, noise * temperature**0.5)
        return prior_precision, noise

    def factorise(self, prior_precision: Tensor, noise: Tensor) -> None:
        """Fix the hyperparameters, after which the posterior can predict and be sampled."""
        self.curvature.factors = self.curvature.factorise(prior_precision, noise**-2)

    def linearised(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """Equation 3.6: the network's output (1, rows, 2k), and the mean's variance (rows, k)."""
        outputs, variances = [], []
        for chunk in x.split(self.chunk_rows):
            trace = self.network.trace(chunk)
            outputs.append(trace.output)
            variances.append(self.curvature.variance(trace))
        return torch.cat(outputs, 1), torch.cat(variances)
