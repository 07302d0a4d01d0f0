"""Gymnasium's continuous MountainCar. An episode ends at the flag."""

from collections.abc import Mapping
from typing import Any, ClassVar

import gymnasium
import numpy as np

from lapex.rl.environments.base import Environment, Task

FLAG = 0.45
GRID = 20
BOX = ((-1.2, 0.6), (-0.07, 0.07))


def _scores(rewards: np.ndarray) -> dict[str, float]:
    return {"success": 100.0 * rewards.any(), "success_100": 100.0 * rewards[:100].any()}


class MountainCar(Environment):
    state_size, action_size, cells, state_box = 2, 1, GRID**2, BOX
    tasks: ClassVar = {"flag": Task(lambda _, after: 100.0 * (after[..., 0] >= FLAG), _scores)}

    def make_simulator(self) -> Any:
        return gymnasium.make("MountainCarContinuous-v0").unwrapped

    def observe(self, info: Mapping[str, Any]) -> np.ndarray:
        return self.pose

    @property
    def physics(self) -> np.ndarray:
        return np.array(self.simulator.state)

    @physics.setter
    def physics(self, values: np.ndarray) -> None:
        self.simulator.state = values

    @property
    def pose(self) -> np.ndarray:
        return self.physics

    @staticmethod
    def cell_of(positions: np.ndarray) -> np.ndarray:
        low, high = np.transpose(BOX)
        index = ((positions - low) / (high - low) * GRID).astype(int).clip(0, GRID - 1)
        return index[:, 0] * GRID + index[:, 1]
