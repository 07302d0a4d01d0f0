"""The Gaussian N(θ_MAP, H⁻¹) over a subset of a network's weights (thesis equation 3.3).

A posterior holds a subset of a network, a likelihood and a curvature. It knows nothing of training.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor

from lapex.estimators.laplace import evidence
from lapex.estimators.laplace.curvature.base import Curvature, blocks
from lapex.estimators.laplace.curvature.dense import Dense
from lapex.estimators.laplace.curvature.diagonal import Diagonal, DiagonalOfJacobian
from lapex.estimators.laplace.curvature.head_kronecker import HeadKronecker
from lapex.estimators.laplace.curvature.kronecker import Kronecker
from lapex.estimators.laplace.curvature.kronecker_of_jacobian import KroneckerOfJacobian
from lapex.estimators.laplace.curvature.last_layer import LastLayerBlocks
from lapex.estimators.laplace.curvature.low_rank import LowRank
from lapex.estimators.laplace.likelihoods import DataFit, Gaussian, Likelihood
from lapex.estimators.laplace.logits import LogitCovariance
from lapex.estimators.laplace.subset import Subset
from lapex.networks.mlp import Trace

CHUNK_VALUES = 5_000_000
"""Rows are processed in chunks whose largest temporary has about this many values."""

SHAPES: dict[str, type[Curvature]] = {"full": Dense, "kronecker": Kronecker, "diagonal": Diagonal}
CONSTANT_NOISE = Gaussian()


class Labelled(NamedTuple):
    """A batch of training rows. A row with a target at each position has one more axis."""

    x: Any
    y: Tensor
    """(rows, k), or (rows, positions, k)"""
    counts: Tensor | None = None
    """How many times each target counts, if not once: (rows,), or (rows, positions)."""


Batches = Iterable[Labelled]


def _structure(
    name: str, subset: Subset, likelihood: Likelihood, has_few_rows: bool
) -> type[Curvature]:
    """The cheapest form that a curvature of this name can take."""
    if name == "full":
        if subset.is_last_layer and not likelihood.couples_outputs:
            return LastLayerBlocks
        return LowRank if has_few_rows else Dense
    if subset.has_layers:
        return SHAPES[name]
    if name == "diagonal":
        return DiagonalOfJacobian
    return HeadKronecker if subset.is_last_layer else KroneckerOfJacobian


class Posterior:
    def __init__(
        self,
        subset: Subset,
        curvature: str = "full",
        likelihood: Likelihood = CONSTANT_NOISE,
        noise_per_output: bool = False,
        rows: int | None = None,
    ) -> None:
        """`rows` is the number of training rows. If there are few, a low-rank form is used."""
        self.subset, self.network, self.likelihood = subset, subset.network, likelihood
        noises = subset.outputs if noise_per_output and likelihood.has_noise else 1
        has_few_rows = noises == 1 and 0 < 2 * (rows or 0) * subset.outputs <= subset.size
        structure = _structure(curvature, subset, likelihood, has_few_rows)
        self.curvature = structure(subset, noises, likelihood.weights_rows, rows or 0)

    def restore(self, factors: list[Tensor]) -> None:
        """Take the factors of an earlier fit. They say themselves whether their rank is low."""
        if isinstance(self.curvature, Dense):
            structure = Dense if len(factors) == 1 else LowRank
            self.curvature = structure(self.subset, self.curvature.noises, self.curvature.weighted)
        self.curvature.factors = factors

    @property
    def chunk_rows(self) -> int:
        return max(1, CHUNK_VALUES // self.curvature.values_per_row)

    def fit(self, x: Tensor, y: Tensor) -> None:
        self.fit_batches([Labelled(x, y)])

    def fit_batches(self, batches: Batches) -> None:
        """Accumulate the terms of the evidence in one pass over the data."""
        curvature = self.curvature
        curvature.check_memory()
        curvature.start()
        weights = self.subset.all_weights(self.network)[self.subset.indices]
        self.squared_norm = weights.double().square().sum()
        self.data_fit = DataFit(curvature.zeros(self.subset.outputs), curvature.zeros())
        for x, y, counts in batches:
            for chunk in blocks(len(x), self.chunk_rows):
                trace = self.network.trace(x[chunk])
                output = trace.output[0]
                times = None if counts is None else counts[chunk].flatten().to(output)
                self.likelihood.observe(self.data_fit, output, y[chunk].flatten(0, -2), times)
                curvature.add(trace, self.likelihood.curvature(output).counted(times))

    def log_evidence(self, prior_precision: Tensor, noise: Tensor) -> Tensor:
        """log p(D | θ_MAP) + log p(θ_MAP) − ½ log det(H / 2π). The thesis omits the second term."""
        log_likelihood = self.likelihood.log_likelihood(self.data_fit, noise)
        log_prior = self.subset.size * prior_precision.log() - prior_precision * self.squared_norm
        log_determinant = self.curvature.log_determinant(prior_precision, noise**-2)
        return log_likelihood + (log_prior.sum() - log_determinant) / 2

    def maximise_evidence(self, steps: int | None) -> tuple[Tensor, Tensor]:
        if self.likelihood.has_noise:
            start = self.curvature.zeros(1 + self.curvature.noises)
            return evidence.maximise(self.log_evidence, steps, start)
        start = self.curvature.zeros(1)
        one = start + 1
        best, _ = evidence.maximise(lambda prior, _: self.log_evidence(prior, one), steps, start)
        return best, one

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

    def _traces(self, x: Any) -> Iterator[Trace]:
        if len(x) <= (chunk_rows := self.chunk_rows):
            yield self.network.trace(x)
        else:
            yield from (self.network.trace(x[rows]) for rows in blocks(len(x), chunk_rows))

    def linearised(self, x: Any) -> tuple[Tensor, Tensor]:
        """Equation 3.6: the network's output (1, rows, 2k), and the mean's variance (rows, k)."""
        outputs, variances = [], []
        for trace in self._traces(x):
            outputs.append(trace.output)
            variances.append(self.curvature.variance(trace))
        return torch.cat(outputs, 1), torch.cat(variances)

    def logits(self, x: Any) -> tuple[Tensor, LogitCovariance]:
        """The mean (rows, classes) and the covariance of the linearised network's logits."""
        means, parts = [], []
        for trace in self._traces(x):
            means.append(trace.output[0])
            parts.append(self.curvature.covariance(trace))
        return torch.cat(means), self.curvature.of_logits(torch.cat(parts))
