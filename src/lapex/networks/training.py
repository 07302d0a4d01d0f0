"""Finds the MAP weights (thesis equation 2.4) of all a network's members at once."""

import math
from collections.abc import Callable
from contextlib import nullcontext

import torch
from torch import Tensor

from lapex.networks.adam import Adam
from lapex.networks.heads import Heads
from lapex.networks.mixup import mixed
from lapex.networks.mlp import MLP, Masks
from lapex.networks.settings import TrainingSettings
from lapex.support.errors import Diverged
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime, bfloat16_products

CACHED_WEIGHTS = 500_000
"""About as many weights as a core's cache holds beside their gradients and moments."""


def member_groups(network: MLP) -> list[tuple[slice, MLP]]:
    """Split the members into groups small enough for a training step to fit in a CPU's cache."""
    size = network.members
    if network.weights.is_cpu:
        size = max(1, CACHED_WEIGHTS // network.weights.shape[1]) * torch.get_num_threads()
    groups = [slice(start, start + size) for start in range(0, network.members, size)]
    return [(group, network.with_weights(network.weights[group])) for group in groups]


def falling(share: float) -> float:
    """Cosine decay from 1 to 0, as `share` goes from 0 to 1."""
    return (1 + math.cos(math.pi * share)) / 2


def check_finite(network: MLP) -> None:
    if not network.weights.sum().isfinite():
        raise Diverged("Training diverged: the weights aren't finite. Lower `learning_rate`.")


def relative_counts(decay: float, counts: Tensor | None, y: Tensor) -> tuple[float, Tensor | None]:
    """Scale the rows' counts to a mean of 1, as (rows, 1), and the prior's `decay` with them."""
    if counts is None:
        return decay, None
    mean = float(counts.mean())
    return decay / mean, (counts / mean).to(y)[:, None]


class Trainer:
    saved = ("optimiser", "order", "trained")

    def __init__(
        self,
        network: MLP,
        heads: Heads,
        settings: TrainingSettings,
        runtime: Runtime,
        draw_masks: Callable[[int, int], Masks],
    ) -> None:
        self.network, self.heads, self.settings, self.runtime = network, heads, settings, runtime
        self.draw_masks = draw_masks
        self.optimiser = Adam(network.weights, settings.learning_rate)
        if settings.anneal:
            self.optimiser.rate = torch.tensor(settings.learning_rate, device=runtime.device)
        self.order = torch.empty(0)
        """The row indices of the current epoch: (members, batches, batch size)."""
        self.trained = False
        groups = member_groups(network)
        scratch = torch.empty_like(groups[0][1].weights)
        self.groups = [(g, part, part.with_weights(scratch[: part.members])) for g, part in groups]

    def fit(self, x: Tensor, y: Tensor, loops: Loops, counts: Tensor | None = None) -> None:
        """Train on x (rows, inputs) and y (rows, k), shuffling separately for each member.

        `counts` says how many times each row counts, if not once.
        """
        settings, rows = self.settings, len(x)
        if loops.first("initialise"):
            if self.trained and not settings.warm_start:
                self.network.initialise(self.runtime, settings.initialisation)
                self.optimiser.reset()
            self.trained = True

        # The last batch is padded with rows of weight zero, so that every step has one shape.
        # The loss is the batch's sum divided by the full batch size, and so is the prior's share.
        size = settings.batch_for(rows)
        batches = math.ceil(rows / size)
        positions = torch.arange(batches * size, device=x.device)
        row_weights = ((positions < rows).to(x.dtype) / size).view(batches, size, 1)
        share = 1 if settings.prior_counted == "per_batch" else 1 / batches
        decay, relative = relative_counts(settings.scaled_prior * share / size, counts, y)

        def on_batch(batch: Tensor, weights: Tensor) -> None:
            weights = weights if relative is None else weights * relative[batch]
            self.step(x[batch], y[batch], weights, decay)

        step = self.runtime.replayed(on_batch)
        steps = settings.steps_for(rows)
        for index in loops.range("training", steps):
            self.set_progress(index / steps)
            if index % batches == 0:
                shuffled = self.runtime.uniform(self.network.members, rows).argsort(1)
                self.order = shuffled[:, positions % rows].view(-1, batches, size)
            step(self.order[:, index % batches], row_weights[index % batches])

        check_finite(self.network)

    def set_progress(self, share: float) -> None:
        if self.settings.anneal:
            self.optimiser.rate.fill_(falling(share) * self.settings.learning_rate)

    def step(self, x: Tensor, y: Tensor, row_weights: Tensor, decay: float) -> None:
        """One update, from x (members, rows, inputs) and y (members, rows, k).

        The weights are (rows, 1), or (members, rows, 1).
        """
        row_weights = row_weights.expand(len(x), -1, -1)
        x, y = mixed(x, y, self.settings.mixup, self.runtime)
        for members, network, gradient in self.groups:
            with bfloat16_products() if self.settings.mixed_precision else nullcontext():
                trace = network.trace(x[members], self.draw_masks(network.members, x.shape[1]))
                loss_gradient = self.heads.loss_gradient(trace.output, y[members])
                loss_gradient = loss_gradient * row_weights[members]
                network.weight_gradient(trace, loss_gradient, into=gradient)
            if clip := self.settings.gradient_clip:
                gradient.weights.clamp_(-clip, clip)
            self.optimiser.step(gradient.weights, decay, members)
