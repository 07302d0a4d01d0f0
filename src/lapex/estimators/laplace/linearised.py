"""The linearised network as a Gaussian process: joint draws, and updates with new rows.

The fitted posterior is θ = θ_MAP + Mᵀu with u ~ N(0, I), where M is the map in `Curvature.colour`.
An update leaves M alone and changes the distribution of u, so it works for every curvature.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.distributions import Normal
from torch.nn import functional

from lapex.estimators.laplace.curvature.base import blocks, gram
from lapex.estimators.laplace.online import potter_divisor
from lapex.estimators.laplace.posterior import CHUNK_VALUES, Posterior
from lapex.runtime import Runtime


class Linearised:
    def __init__(self, posterior: Posterior, updates: list[Tensor]) -> None:
        """`updates` is empty for the posterior as it was fitted. Otherwise it has two tensors.

        They are u's mean (size,), and orthogonal columns A (size, rank) that make u's precision
        I + AAᵀ.
        """
        self.subset, self.curvature = posterior.subset, posterior.curvature
        size, zeros = self.subset.size, self.curvature.zeros
        self.shift, self.observed = updates or (zeros(size), zeros(size, 0))
        self.mean_deviation = self._colour(self.shift[None])[0]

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

    def _narrow(self, values: Tensor) -> Tensor:
        """Multiply (size, ...) by the symmetric square root of u's covariance."""
        # The columns are orthogonal, so their rank-one updates can all be applied at once.
        columns, scaled = values.flatten(1), self.observed / potter_divisor(self.observed, 1.0)
        return (columns - scaled @ (self.observed.T @ columns)).view(values.shape)

    def _mapped(self, x: Tensor, function: Callable[[Tensor], Tensor]) -> tuple[Tensor, Tensor]:
        """The output at the posterior's mean, and a function of the Jacobian in float64.

        The function's value has the rows on its last axis.
        """
        per_row = max(self.curvature.values_per_row, self.subset.outputs * self.subset.size)
        for rows in blocks(len(x), max(1, CHUNK_VALUES // per_row)):
            trace = self.subset.network.trace(x[rows])
            output, jacobian = trace.output[0], self.subset.jacobian(trace)
            output[:, : self.subset.outputs] += torch.tensordot(self.mean_deviation, jacobian, 1).T
            value = function(jacobian)
            if not rows.start:
                outputs = output.new_empty(len(x), output.shape[1])
                values = self.curvature.zeros(*value.shape[:-1], len(x))
            outputs[rows], values[..., rows] = output, value
        return outputs, values

    def _features(self, jacobian: Tensor) -> Tensor:
        return self._narrow(self._whiten(jacobian))

    def features(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The output, and Z (size, k, rows) such that the joint covariance is ZᵀZ."""
        return self._mapped(x, self._features)

    def deviations(self, count: int, runtime: Runtime) -> Tensor:
        """Draw the weights' deviations from the posterior's mean: (count, size)."""
        return self._colour(self._narrow(runtime.normal(self.subset.size, count).double()).T)

    def draws(self, x: Tensor, count: int, runtime: Runtime) -> tuple[Tensor, Tensor]:
        """The output, and joint draws of the function's deviation from it: (count, k, rows)."""
        deviations = self.deviations(count, runtime)
        return self._mapped(x, lambda jacobian: torch.tensordot(deviations, jacobian, 1))

    def linearised(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """As `Posterior.linearised`."""
        output, variance = self._mapped(x, lambda j: self._features(j).square().sum(0))
        return output[None], variance.T.to(output)

    def logits(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """As `SoftmaxPosterior.logits`."""
        output, covariance = self._mapped(x, lambda j: gram(self._features(j)).movedim(0, -1))
        return output, covariance.movedim(-1, 0).to(output)

    def update(self, x: Tensor, y: Tensor, noise: Tensor | None) -> Tensor:
        """Take in rows with the noise variances (rows, k), or with None for a classifier.

        Returns the log of the new rows' probability under the earlier posterior.
        """
        output, whitened = self._mapped(x, self._whiten)
        mean, y = output[:, : self.subset.outputs].double(), y.double()
        features, log_determinant = self._narrow(whitened), self._log_determinant()
        if noise is None:
            step = _most_probable_step(mean, features, y)
            logits = mean + torch.tensordot(step, features, 1).T
            log_likelihood = -functional.cross_entropy(logits, y, reduction="sum")
            change = self._narrow(step[:, None])[:, 0]
            self._observe(fisher_weighted(whitened, logits.softmax(1)))
        else:
            deviation = noise.double().sqrt()
            columns = (whitened / deviation.T).flatten(1)
            gradient = columns @ ((y - mean) / deviation).T.flatten()
            before = self.observed
            self._observe(columns)
            change = self._narrow(self._narrow(gradient[:, None]))[:, 0]
            step = torch.cat([change, change @ before])  # its norm is under the earlier precision
            fitted = mean + torch.tensordot(change, whitened, 1).T
            log_likelihood = Normal(fitted, deviation).log_prob(y).sum()
        self.shift = self.shift + change
        self.mean_deviation = self._colour(self.shift[None])[0]
        return log_likelihood - (step @ step + self._log_determinant() - log_determinant) / 2

    def _observe(self, columns: Tensor) -> None:
        together = torch.cat([self.observed, columns.flatten(1)], 1)
        directions, lengths, _ = torch.linalg.svd(together, full_matrices=False)
        self.observed = directions * lengths

    def _log_determinant(self) -> Tensor:
        return self.observed.square().sum(0).log1p().sum()


def fisher_weighted(features: Tensor, probabilities: Tensor) -> Tensor:
    """Multiply features (n, classes, rows) of logits by a root of the softmax's Hessian."""
    return (features - (features * probabilities.T).sum(1, keepdim=True)) * probabilities.T.sqrt()


@torch.inference_mode(False)
def _most_probable_step(logits: Tensor, features: Tensor, y: Tensor) -> Tensor:
    """The mode of a standard normal step, given the labels of the logits that it moves."""
    features, y = features.clone(), y.clone()  # autograd refuses tensors from inference mode
    step = features.new_zeros(len(features), requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [step], max_iter=500, tolerance_change=1e-14, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimiser.zero_grad()
        moved = logits + torch.tensordot(step, features, 1).T
        value = step @ step / 2 + functional.cross_entropy(moved, y, reduction="sum")
        value.backward()
        return value

    optimiser.step(loss)
    return step.detach()
