"""Any Gymnasium environment with continuous states and bounded continuous actions."""

import sys
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from lapex.environments.base import Environment
from lapex.errors import LapexError
from lapex.randomness import stream_seed
from lapex.settings.exploration import SimulatorSettings

MOST_STATE_VALUES = 1000


def _check_spaces(name: str, simulator: Any) -> None:
    spaces = {"states": simulator.observation_space, "actions": simulator.action_space}
    for role, space in spaces.items():
        if not (isinstance(space, Box) and np.issubdtype(space.dtype, np.floating)):
            raise LapexError(
                f"The {role} of {name} are {str(space)[:80]}. explore needs continuous states and "
                "actions: a Box of floats for each."
            )
    if not simulator.action_space.is_bounded():
        raise LapexError(f"The actions of {name} have no bounds, so they can't be drawn at random.")
    if (size := gymnasium.spaces.flatdim(simulator.observation_space)) > MOST_STATE_VALUES:
        raise LapexError(
            f"{name} has {size:,} state values, and the limit is {MOST_STATE_VALUES:,}."
        )


class AnyGymnasium(Environment):
    """Restores a state by replaying the episode, which is exact if the seed fixes the episode."""

    saved = ("episode", "physics")
    rebuilds_on_reset = False

    def __init__(self, name: str, settings: SimulatorSettings, seed: int) -> None:
        self.name, self.seed, self.episode = name, seed, -1
        super().__init__(settings, seed)

    def make_simulator(self) -> Any:
        if str(Path.cwd()) not in sys.path:  # for module:ID
            sys.path.append(str(Path.cwd()))
        try:
            simulator = gymnasium.make(self.name)
        except Exception as error:
            raise LapexError(f"Gymnasium can't make '{self.name}': {error}") from None
        _check_spaces(self.name, simulator)
        self.state_size = gymnasium.spaces.flatdim(simulator.observation_space)
        self.action_size = gymnasium.spaces.flatdim(simulator.action_space)
        return simulator

    def observe(self, info: dict[str, Any]) -> np.ndarray:
        return np.array(self.observation, np.float64).ravel()

    def reset(self, seed: int | None = None) -> np.ndarray:
        self.episode += 1
        self.elapsed, self.terminated = 0, False
        self.actions: list[np.ndarray] = []
        episode_seed = stream_seed(self.seed, self.episode) % 2**31
        self.observation, info = self.simulator.reset(seed=episode_seed)
        return self._measure(info)

    def step(self, action: np.ndarray) -> tuple[np.ndarray, bool]:
        space = self.simulator.action_space
        self.actions.append(action)
        scaled = space.low + (action.reshape(space.shape) + 1) / 2 * (space.high - space.low)
        bounded = np.asarray(np.clip(scaled, space.low, space.high), space.dtype)
        self.observation, _, terminated, truncated, info = self.simulator.step(bounded)
        self.elapsed, self.terminated = self.elapsed + 1, bool(terminated)
        is_over = terminated or truncated or self.elapsed >= self.settings.episode_steps
        return self._measure(info), bool(is_over)

    @property
    def physics(self) -> np.ndarray:
        return np.array(self.actions, np.float32)

    @physics.setter
    def physics(self, values: np.ndarray) -> None:
        self.episode -= 1
        self.reset()
        if any(self.step(action)[1] for action in values):  # the replay ended early, so it differed
            self.reset()

    @property
    def pose(self) -> np.ndarray:
        return self.true_state[:2]
