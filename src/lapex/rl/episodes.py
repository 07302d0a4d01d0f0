"""One real episode under a fixed policy."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lapex.rl.environments.base import Environment, Task


class Episode(NamedTuple):
    states: np.ndarray
    actions: np.ndarray
    next_states: np.ndarray
    rewards: np.ndarray
    """Computed from the noise-free states, so that observation noise doesn't affect scores."""
    poses: np.ndarray


def play(
    environment: Environment, policy: Callable[[np.ndarray], np.ndarray], task: Task
) -> Episode:
    """Run the policy from the current state to the episode's end, then reset the environment."""
    steps, over = [], False
    while not over:
        state = environment.state
        action = policy(state)
        next_state, over = environment.step(action)
        reward = task.reward(action, environment.true_state)
        steps.append((state, action, next_state, reward, environment.pose))
    environment.reset()
    return Episode(*map(np.array, zip(*steps, strict=True)))
