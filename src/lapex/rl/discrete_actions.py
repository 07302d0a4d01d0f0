"""Discrete actions, for explorers and planners that search among continuous ones.

A choice among n actions is n values in [-1, 1], of which the largest is taken. A model only ever
sees 1 for the action that was taken, and -1 for the others.
"""

from collections.abc import Sequence

import torch
from torch import Tensor


def as_taken(actions: Tensor, choices: Sequence[int], axis: int = -1) -> Tensor:
    """`choices` has the number of actions in each choice. It is empty for continuous actions."""
    if not choices:
        return actions
    taken = [
        torch.full_like(values, -1.0).scatter_(axis, values.argmax(axis, keepdim=True), 1.0)
        for values in actions.split(list(choices), axis)
    ]
    return torch.cat(taken, axis)
