"""The linearised network as a Gaussian process: joint draws, and updates with new rows.

The fitted posterior is θ = θ_MAP + Mᵀu with u ~ N(0, I), where M is the map in `Curvature.colour`.
An update leaves M alone and changes the distribution of u, so it works for every curvature.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Normal

from lapex.estimators.forecast import UNADJUSTED, Adjustment
from lapex.estimators.laplace.curvature.base import blocks, gram
from lapex.estimators.laplace.likelihoods import Discrete
from lapex.estimators.laplace.logits import DenseCovariance, LogitCovariance
from lapex.estimators.laplace.narrowing import Narrowing
from lapex.estimators.laplace.posterior import CHUNK_VALUES, Posterior
from lapex.estimators.laplace.subset import Jacobian
from lapex.support.runtime import Runtime


class Linearised:
    def __init__(
        self, posterior: Posterior, updates: list[Tensor], adjustment: Adjustment = UNADJUSTED
    ) -> None:
        """`updates` is empty for the posterior as it was fitted, and otherwise an earlier `state`.

        Version 1 of the stored format has u's mean and the columns for `Narrowing.of_precision`.
        """
        self.subset, self.curvature = posterior.subset, posterior.curvature
        self.likelihood, self.temperature = posterior.likelihood, adjustment.temperature
        self.width = adjustment.scale**0.5
        """Multiplies every deviation from the posterior's mean."""
        size, zeros = self.subset.size, self.curvature.zeros
        self.is_updated = bool(updates)
        self.shift, *root = updates or (zeros(size), zeros(size, 0), zeros(size, 0))
        self.narrowing = Narrowing(*root) if len(root) == 2 else Narrowing.of_precision(*root)

    @property
    def state(self) -> list[Tensor]:
        """u's mean, and the root of its covariance."""
        return [self.shift, self.narrowing.left, self.narrowing.right]

    @cached_property
    def mean_deviation(self) -> Tensor:
        return self._colour(self.shift[None])[0]

    def _colour(self, values: Tensor) -> Tensor:
        return self.curvature.colour(values.to(self.curvature.dtype))

    def _whiten(self, jacobian: Tensor) -> Tensor:
        """Multiply (size, k, rows) by M. That is the transpose of `colour`, which autograd has."""
        columns = jacobian.flatten(1).T
        with torch.inference_mode(False), torch.enable_grad():
            point = torch.zeros_like(columns, requires_grad=True)
            total = (self.curvature.colour(point) * columns.clone()).sum()
            (whitened,) = torch.autograd.grad(total, point)
        return whitened.T.unflatten(1, jacobian.shape[1:]).double()

    def _mapped(
        self, x: Any, function: Callable[[Jacobian], Tensor], per_row: int
    ) -> tuple[Tensor, Tensor]:
        """The output at the posterior's mean, and a function of the Jacobian in float64.

        The function's value has the rows on its last axis, and a row takes `per_row` values.
        Both results are divided by the temperature.
        """
        chunk_rows = CHUNK_VALUES // max(self.curvature.values_per_row, per_row)
        outputs, done = [], 0
        for rows in blocks(len(x), max(1, chunk_rows)):
            trace = self.subset.network.trace(x[rows])
            output, jacobian = trace.output[0].clone(), self.subset.linearise(trace)
            if self.is_updated:
                output[:, : self.subset.outputs] += jacobian.times(self.mean_deviation[None])[0].T
            value = function(jacobian)
            if not rows.start:  # a row of x may give an output at each of several positions
                total = len(x) * len(output) // rows.stop
                values = self.curvature.zeros(*value.shape[:-1], total)
            values[..., done : done + len(output)] = value
            outputs.append(output)
            done += len(output)
        return torch.cat(outputs) / self.temperature, values.div_(self.temperature)

    @property
    def _jacobian_values(self) -> int:
        return self.subset.positions * self.subset.outputs * self.subset.size

    def _features(self, jacobian: Jacobian) -> Tensor:
        return self.width * self.narrowing.times(self._whiten(jacobian.dense))

    def features(self, x: Any) -> tuple[Tensor, Tensor]:
        """The output, and Z (size, k, rows) such that the joint covariance is ZᵀZ."""
        return self._mapped(x, self._features, self._jacobian_values)

    def deviations(self, count: int, runtime: Runtime) -> Tensor:
        """Draw the weights' deviations from the posterior's mean: (count, size)."""
        noise = runtime.normal(self.subset.size, count)
        if self.is_updated:
            noise = self.narrowing.transposed_times(noise.double())
        return self.width * self._colour(noise.T)

    def along(self, x: Any, deviations: Tensor) -> tuple[Tensor, Tensor]:
        """The output, and its changes (count, k, rows) if the weights change by `deviations`."""
        per_row = len(deviations) * self.subset.outputs
        return self._mapped(x, lambda jacobian: jacobian.times(deviations), per_row)

    def linearised(self, x: Any) -> tuple[Tensor, Tensor]:
        """As `Posterior.linearised`. Only a forecast calls this, so there is no adjustment."""
        output, variance = self._mapped(
            x, lambda jacobian: self._features(jacobian).square().sum(0), self._jacobian_values
        )
        return output[None], variance.T.to(output)

    def logits(self, x: Any) -> tuple[Tensor, LogitCovariance]:
        """As `Posterior.logits`. Only a forecast calls this, so there is no adjustment."""
        output, covariance = self._mapped(
            x, lambda jacobian: gram(self._features(jacobian)).movedim(0, -1), self._jacobian_values
        )
        return output, DenseCovariance(covariance.movedim(-1, 0))

    def update(self, x: Any, y: Tensor, noise: Tensor | None) -> Tensor:
        """Take in rows with the noise variances (rows, k), or with None for labels.

        Returns the log of the new rows' probability under the earlier posterior. The work is done
        in coordinates in which that posterior is standard normal.
        """
        output, features = self.features(x)
        mean, y = output[:, : self.subset.outputs].double(), y.double()
        if isinstance(self.likelihood, Discrete):
            step = _most_probable_step(self.likelihood, mean, features, y)
            logits = mean + torch.tensordot(step, features, 1).T
            log_likelihood = -self.likelihood.loss(logits, y).sum()
            counts = y.sum(1) if self.likelihood.couples_outputs else None  # 0 if it is ignored
            weighted = self.likelihood.curvature(logits).counted(counts).applied_to(features)
            directions, lengths, _ = torch.linalg.svd(weighted.flatten(1), full_matrices=False)
        else:
            assert noise is not None
            deviation = noise.double().sqrt()
            weighted = (features / deviation.T).flatten(1)
            directions, lengths, mixing = torch.linalg.svd(weighted, full_matrices=False)
            errors = ((y - mean) / deviation).T.flatten()
            step = directions @ (lengths / (1 + lengths.square()) * (mixing @ errors))
            fitted = mean + torch.tensordot(step, features, 1).T
            log_likelihood = Normal(fitted, deviation).log_prob(y).sum()
        self.shift = self.shift + self.width * self.narrowing.transposed_times(step[:, None])[:, 0]
        self.narrowing, self.is_updated = self.narrowing.narrowed(directions * lengths), True
        vars(self).pop("mean_deviation", None)
        return log_likelihood - (step @ step + lengths.square().log1p().sum()) / 2


@torch.inference_mode(False)
def _most_probable_step(
    likelihood: Discrete, logits: Tensor, features: Tensor, y: Tensor
) -> Tensor:
    """The mode of a standard normal step, given the labels of the logits that it moves."""
    features, y = features.clone(), y.clone()  # autograd refuses tensors from inference mode
    step = features.new_zeros(len(features), requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [step], max_iter=500, tolerance_change=1e-14, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimiser.zero_grad()
        moved = logits + torch.tensordot(step, features, 1).T
        value = step @ step / 2 + likelihood.loss(moved, y).sum()
        value.backward()
        return value

    optimiser.step(loss)
    return step.detach()
