"""Gymnasium's HalfCheetah, with the 19-value state and the two tasks of MAX (Shyam et al. 2019).

The state is the height, the sine and cosine of the pitch, six joint angles, nine velocities, and
the step's mean forward velocity.
"""

from typing import Any, ClassVar

import gymnasium
import numpy as np

from lapex.environments.base import Task
from lapex.environments.robot import Robot

PITCH_RATE, FORWARD_VELOCITY = 11, 18
ACTION_COST = 0.1


def _maximise(name: str, index: int) -> Task:
    return Task(
        lambda actions, after: after[..., index] - ACTION_COST * (actions**2).sum(-1),
        lambda rewards: {name: float(rewards.sum())},
    )


class HalfCheetah(Robot):
    state_size, action_size = 19, 6
    tasks: ClassVar = {
        "running": _maximise("running", FORWARD_VELOCITY),
        "flipping": _maximise("flipping", PITCH_RATE),
    }

    def make_simulator(self) -> Any:
        return gymnasium.make("HalfCheetah-v5").unwrapped

    def observe(self, info: dict[str, Any]) -> np.ndarray:
        _, height, pitch, *joints = self.simulator.data.qpos
        velocities = [*self.simulator.data.qvel, info.get("x_velocity", 0.0)]
        return np.array([height, np.sin(pitch), np.cos(pitch), *joints, *velocities])
