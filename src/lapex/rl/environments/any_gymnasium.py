"""Any Gymnasium environment with continuous states and bounded continuous actions."""

import sys
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from lapex.rl.environments.base import Environment
from lapex.rl.settings import SimulatorSettings
from lapex.rl.specs import EnvironmentSpec
from lapex.support.errors import Diverged, LapexError
from lapex.support.randomness import stream_seed

MOST_STATE_VALUES = 1000
LARGEST_BOUND = 1e18
"""A larger bound, such as the largest float or `sys.maxsize`, is a way of writing infinity."""


def _is_bounded(space: Box) -> bool:
    largest = min(LARGEST_BOUND, float(np.finfo(space.dtype).max))  # type: ignore[type-var]
    return bool((np.abs(np.array([space.low, space.high], np.float64)) < largest).all())


def _check_spaces(name: str, simulator: Any) -> None:
    spaces = {"states": simulator.observation_space, "actions": simulator.action_space}
    for role, space in spaces.items():
        if not (isinstance(space, Box) and np.issubdtype(space.dtype, np.floating)):
            raise LapexError(
                f"The {role} of {name} are {str(space)[:80]}. explore needs continuous states and "
                "actions: a Box of floats for each."
            )
    if not _is_bounded(actions := simulator.action_space):
        raise LapexError(
            f"The actions of {name} have no usable bounds: they run from {actions.low.min():.3g} "
            f"to {actions.high.max():.3g}. Actions are drawn at random between their bounds, so "
            "give the action space the range that the environment responds to."
        )
    if (size := gymnasium.spaces.flatdim(simulator.observation_space)) > MOST_STATE_VALUES:
        raise LapexError(
            f"{name} has {size:,} state values, and the limit is {MOST_STATE_VALUES:,}."
        )


class AnyGymnasium(Environment):
    """Restores a state by replaying the episode, which is exact if the seed fixes the episode."""

    saved = ("episode", "physics")
    rebuilds_on_reset = False
    state_type = np.float64

    def __init__(
        self,
        name: str,
        settings: SimulatorSettings,
        seed: int,
        keywords: Mapping[str, Any] | None = None,
    ) -> None:
        """`keywords` are passed to `gymnasium.make`."""
        self.name, self.seed, self.keywords, self.episode = name, seed, dict(keywords or {}), -1
        self.reward = 0.0
        """The environment's own reward for the last step."""
        super().__init__(settings, seed)

    @classmethod
    def from_spec(cls, spec: EnvironmentSpec, seed: int) -> Self:
        return cls(spec.problem, spec.simulator, seed, spec.env_kwargs)

    def make_simulator(self) -> Any:
        if str(Path.cwd()) not in sys.path:  # for module:ID
            sys.path.append(str(Path.cwd()))
        try:
            simulator = gymnasium.make(self.name, **deepcopy(self.keywords))
        except Exception as error:
            raise LapexError(f"Gymnasium can't make '{self.name}': {error}") from None
        _check_spaces(self.name, simulator)
        self.state_size = gymnasium.spaces.flatdim(simulator.observation_space)
        self.action_size = gymnasium.spaces.flatdim(simulator.action_space)
        return simulator

    def observe(self, info: Mapping[str, Any]) -> np.ndarray:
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
        low, high = np.array([space.low, space.high], np.float64)
        scaled = low + (action.reshape(space.shape) + 1) / 2 * (high - low)
        bounded = np.asarray(np.clip(scaled, low, high), space.dtype)
        self.observation, reward, terminated, truncated, info = self.simulator.step(bounded)
        self.reward = self._checked_reward(reward)
        self.elapsed, self.terminated = self.elapsed + 1, bool(terminated)
        is_over = terminated or truncated or self.elapsed >= self.settings.episode_steps
        return self._measure(info), bool(is_over)

    def _checked_reward(self, reward: Any) -> float:
        try:
            value = float(np.asarray(reward).item())
        except (TypeError, ValueError):
            raise LapexError(
                f"The reward of {self.name} must be one number, and it is {reward!r:.80}."
            ) from None
        if not np.isfinite(value):
            raise Diverged(f"The reward of {self.name} isn't finite.")
        return value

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
