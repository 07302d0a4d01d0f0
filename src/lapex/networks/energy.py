"""The energy U(θ) = −log p(D | θ) − log p(θ), which the survey's methods descend or sample."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from lapex.networks.heads import Heads
from lapex.networks.mixup import mixed
from lapex.networks.mlp import MLP, Masks
from lapex.networks.settings import TrainingSettings
from lapex.support.runtime import Runtime

CHUNK_ROWS = 4096


@dataclass
class Energy:
    """The energy of a data set. Methods take a batch of weight vectors, (members, size)."""

    network: MLP
    heads: Heads
    settings: TrainingSettings
    runtime: Runtime
    x: Tensor
    y: Tensor
    draw_masks: Callable[[int, int], Masks] = lambda members, rows: {}
    counts: Tensor | None = None
    """How many times each row counts, if not once."""

    def __post_init__(self) -> None:
        self.rows = len(self.x)
        self.counted_rows = self.rows if self.counts is None else float(self.counts.sum())
        self.batch_size = self.settings.batch_for(self.rows)
        precision = self.settings.prior_counted_for(self.rows)
        self.prior: float | Tensor = precision / self.settings.prior_scale**2
        """The precision of the Gaussian prior: one number, or one per member, (members, 1)."""

    def batch(self, members: int) -> tuple[Tensor, Tensor]:
        """Draw a separate batch of rows for each member, with replacement."""
        if self.counts is None:
            picked = self.runtime.integers(self.rows, members, self.batch_size)
        else:
            draws, generator = members * self.batch_size, self.runtime.generator
            picked = self.counts.multinomial(draws, True, generator=generator).view(members, -1)
        return mixed(self.x[picked], self.y[picked], self.settings.mixup, self.runtime)

    def _backward(
        self, weights: Tensor, x: Tensor, y: Tensor, counts: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The output, and the gradient of the rows' summed loss."""
        network = self.network.with_weights(weights)
        gradient = network.with_weights(torch.empty_like(weights))
        trace = network.trace(x, self.draw_masks(len(weights), x.shape[-2]))
        by_output = self.heads.loss_gradient(trace.output, y)
        if counts is not None:
            by_output *= counts[:, None]
        network.weight_gradient(trace, by_output, into=gradient)
        return trace.output, gradient.weights

    def data_gradient(self, weights: Tensor) -> Tensor:
        """An unbiased estimate of ∇ −log p(D | θ), from one batch."""
        _, gradient = self._backward(weights, *self.batch(len(weights)))
        return gradient.mul_(self.counted_rows / self.batch_size)

    def gradient(self, weights: Tensor) -> Tensor:
        """An unbiased estimate of ∇U."""
        return self.data_gradient(weights).add_(self.prior * weights)

    def prior_energy(self, weights: Tensor) -> Tensor:
        """−log p(θ), up to a constant: (members,)."""
        return (self.prior * weights.square()).sum(1) / 2

    def exactly(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        """Compute U (in float64) and ∇U on all the rows."""
        value, gradient = self.prior_energy(weights.double()), self.prior * weights
        for start in range(0, self.rows, CHUNK_ROWS):
            rows = slice(start, start + CHUNK_ROWS)
            counts = None if self.counts is None else self.counts[rows]
            output, part = self._backward(weights, self.x[rows], self.y[rows], counts)
            losses = self.heads.loss(output, self.y[rows])
            value += (losses if counts is None else counts * losses).sum(1, dtype=torch.float64)
            gradient += part
        return value, gradient
