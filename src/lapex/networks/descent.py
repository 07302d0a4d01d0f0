"""Two ways down an energy: in cycles that leave snapshots, and through a reparameterisation."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor

from lapex.networks.adam import Adam
from lapex.networks.energy import Energy
from lapex.networks.training import falling


def _per_row(gradient: Tensor, energy: Energy) -> Tensor:
    """On the scale that `gradient_clip` is meant for, and clipped."""
    clip = energy.settings.gradient_clip or torch.inf
    return (gradient / energy.rows).clamp_(-clip, clip).contiguous()


def cycles(
    energy: Energy, start: Tensor, steps: int, count: int, schedule: Callable[[float], float]
) -> Tensor:
    """The weights (count, members, size) at the ends of `count` cycles that share the steps.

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
    """Annealed Adam. In each round, backpropagate a loss on U's scale into the parameters."""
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
    """Of the mean −log p(D | θ) over differentiable weights (draws, size), plus a penalty."""
    gradient = energy.data_gradient(weights.detach()) / len(weights)
    torch.autograd.backward([weights, penalty], [gradient, None])
