"""Gymnasium's HalfCheetah, with the 19-value state and the two tasks of MAX (Shyam et al. 2019).

The state is the height, the sine and cosine of the pitch, six joint angles, nine velocities, and
the step's mean forward velocity.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import gymnasium
import numpy as np

from lapex.rl.environments.base import Task
from lapex.rl.environments.robot import Robot

PITCH_COSINE, PITCH_RATE, FORWARD_VELOCITY = 2, 11, 18
ACTION_COST = 0.1
LEVEL_COSINE = 0.75
"""A running cheetah counts as level while its pitch has a cosine above this, about 41°."""


def _maximise(name: str, index: int) -> Task:
    return Task(
        lambda actions, after: after[..., index] - ACTION_COST * (actions**2).sum(-1),
        lambda rewards: {name: float(rewards.sum())},
    )


def _tilt(state: np.ndarray) -> float:
    return max(0.0, LEVEL_COSINE - float(state[PITCH_COSINE]))


class HalfCheetah(Robot):
    state_size, action_size = 19, 6
    tasks: ClassVar = {
        "running": replace(_maximise("running", FORWARD_VELOCITY), posture_cost=_tilt),
        "flipping": _maximise("flipping", PITCH_RATE),
    }

    def make_simulator(self) -> Any:
        return gymnasium.make("HalfCheetah-v5").unwrapped

    def observe(self, info: Mapping[str, Any]) -> np.ndarray:
        _, height, pitch, *joints = self.simulator.data.qpos
        velocities = [*self.simulator.data.qvel, info.get("x_velocity", 0.0)]
        return np.array([height, np.sin(pitch), np.cos(pitch), *joints, *velocities])
