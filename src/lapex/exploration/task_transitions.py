"""The transitions that a task really needs, from a planner that has the true simulator.

They are a test set: no explorer and no model ever learns from them.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from lapex.environments.base import Environment, Task
from lapex.environments.factory import make_environment
from lapex.exploration.buffer import Buffer
from lapex.exploration.cross_entropy import CrossEntropySearch
from lapex.exploration.episodes import Episode, play
from lapex.loops import Loops
from lapex.runtime import Runtime
from lapex.settings.exploration import SearchSettings, TaskTransitionSettings


def simulated_returns(simulator: Environment, task: Task, sequences: Tensor) -> Tensor:
    """The return of each of the sequences (horizon, action size, sequences), from here on."""
    start, returns = simulator.physics, np.zeros(sequences.shape[2])
    for index, sequence in enumerate(sequences.permute(2, 0, 1).float().numpy()):
        simulator.physics = start
        for action in sequence:
            simulator.step(action)
            returns[index] += task.reward(action, simulator.true_state)
    simulator.physics = start
    return torch.from_numpy(returns)


def planned_episode(
    environment: Environment, task: Task, settings: SearchSettings, runtime: Runtime
) -> Episode:
    """Play one episode, planning before each step in a second copy of the environment."""
    simulator = type(environment)(environment.settings, seed=0)
    # In float64, the processor's rounding doesn't reach the float32 actions.
    search = CrossEntropySearch(environment.action_size, settings, runtime, torch.float64)

    def policy(state: np.ndarray) -> np.ndarray:
        simulator.physics = environment.physics
        search.search(lambda sequences: simulated_returns(simulator, task, sequences))
        return search.action.float().numpy()

    return play(environment, policy, task)


class BuffersByTask(dict[str, Buffer]):
    """Each buffer is an attribute too, which is how `lapex.state` finds it for a checkpoint."""

    def __init__(self, buffers: dict[str, Buffer]) -> None:
        super().__init__(buffers)
        vars(self).update(buffers, saved=tuple(buffers))


class TaskTransitions:
    """Plays planned episodes of every task of an environment."""

    saved = ("runtime", "environment", "test_sets", "returns")

    def __init__(self, settings: dict[str, Any], runtime: Runtime) -> None:
        self.settings, self.runtime = TaskTransitionSettings.parse(settings["planner"]), runtime
        self.environment = environment = make_environment(settings, runtime.seed)
        capacity = self.settings.episodes * environment.settings.episode_steps
        sizes = environment.state_size, environment.action_size
        self.test_sets = BuffersByTask(
            {task: Buffer(capacity, *sizes) for task in environment.tasks}
        )
        self.returns: dict[str, list[float]] = {task: [] for task in environment.tasks}

    def run(self, loops: Loops) -> None:
        for _ in loops.range("episodes", self.settings.episodes):
            for name, task in self.environment.tasks.items():
                episode = planned_episode(self.environment, task, self.settings, self.runtime)
                self.returns[name].append(float(episode.rewards.sum()))
                for transition in zip(*episode[:3], strict=True):
                    self.test_sets[name].add(*transition)
