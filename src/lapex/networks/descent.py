"""Minimisers of an `Energy`: cyclic learning rates, and Adam on reparameterised weights."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor

from lapex.networks.adam import Adam
from lapex.networks.energy import Energy
from lapex.networks.training import falling


def _per_row(gradient: Tensor, energy: Energy) -> Tensor:
    """Divide a gradient by the number of rows, as `gradient_clip` assumes, and clip it."""
    clip = energy.settings.gradient_clip or torch.inf
    return (gradient / energy.counted_rows).clamp_(-clip, clip).contiguous()


def cycles(
    energy: Energy, start: Tensor, steps: int, count: int, schedule: Callable[[float], float]
) -> Tensor:
    """Run `count` cycles of Adam in `steps` steps. Return their ends (count, members, size).

    `schedule` maps the share of a cycle that has passed to a factor for the learning rate.
    """
    weights, rate, length = start.clone(), energy.settings.learning_rate, max(1, steps // count)
    optimiser, snapshots = Adam(weights, rate), []
    for _ in range(count):
        for step in range(length):
            optimiser.rate = rate * schedule(step / length)
            optimiser.step(_per_row(energy.gradient(weights), energy))
        snapshots.append(weights.clone())
    return torch.stack(snapshots)


def minimising(energy: Energy, parameters: Sequence[Tensor], steps: int) -> Iterator[None]:
    """Run annealed Adam. The loop's body must backpropagate a loss on the scale of U."""
    rate = energy.settings.learning_rate
    optimisers = [Adam(tensor.detach(), rate) for tensor in parameters]
    for tensor in parameters:
        tensor.requires_grad_()
    for step in range(steps):
        with torch.enable_grad():
            yield
        for tensor, optimiser in zip(parameters, optimisers, strict=True):
            optimiser.rate = rate * falling(step / steps)
            assert tensor.grad is not None
            optimiser.step(_per_row(tensor.grad, energy))
            tensor.grad = None
    for tensor in parameters:
        tensor.requires_grad_(False)


def backpropagate(energy: Energy, weights: Tensor, penalty: Tensor) -> None:
    """Backpropagate a penalty plus the mean of −log p(D | θ) over weights (draws, size)."""
    gradient = energy.data_gradient(weights.detach()) / len(weights)
    torch.autograd.backward([weights, penalty], [gradient, None])
