"""Any Gymnasium environment whose states have a fixed size, and whose actions are bounded."""

import sys
from collections.abc import Mapping
from copy import deepcopy
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, Self

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete, MultiDiscrete, Space
from gymnasium.wrappers import FlattenObservation

from lapex.rl.environments.base import Environment
from lapex.rl.environments.robot import check_stable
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


def _choices(name: str, space: Space[Any]) -> tuple[int, ...]:
    """The number of actions in each discrete choice. Refuses a space that explorers can't use."""
    if isinstance(space, Discrete):
        return (int(space.n),)
    if isinstance(space, MultiDiscrete):
        return tuple(space.nvec.ravel().tolist())
    if not (isinstance(space, Box) and np.issubdtype(space.dtype, np.floating)):
        raise LapexError(
            f"The actions of {name} are {str(space)[:80]}. explore takes Discrete, MultiDiscrete "
            "or a Box of floats."
        )
    if not _is_bounded(space):
        raise LapexError(
            f"The actions of {name} have no usable bounds: they run from {space.low.min():.3g} "
            f"to {space.high.max():.3g}. Actions are drawn at random between their bounds, so "
            "give the action space the range that the environment responds to."
        )
    return ()


def _state_size(name: str, space: Space[Any]) -> int:
    if not space.is_np_flattenable:
        raise LapexError(
            f"The states of {name} are {str(space)[:80]}. explore needs states of a fixed size."
        )
    if (size := gymnasium.spaces.flatdim(space)) > MOST_STATE_VALUES:
        raise LapexError(
            f"{name} has {size:,} state values, and the limit is {MOST_STATE_VALUES:,}."
        )
    return size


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
        self.state_size = _state_size(self.name, simulator.observation_space)
        self.choices = _choices(self.name, simulator.action_space)
        self.action_size = gymnasium.spaces.flatdim(simulator.action_space)
        is_array = isinstance(simulator.observation_space, Box)  # the wrapper would round its type
        return simulator if is_array else FlattenObservation(simulator)

    def observe(self, info: Mapping[str, Any]) -> np.ndarray:
        return np.array(self.observation, np.float64).ravel()

    def reset(self, seed: int | None = None) -> np.ndarray:
        self.episode += 1
        self.elapsed, self.terminated = 0, False
        self.actions: list[np.ndarray] = []
        episode_seed = stream_seed(self.seed, self.episode) % 2**31
        self.observation, info = self.simulator.reset(seed=episode_seed)
        return self._measure(info)

    def as_taken(self, action: np.ndarray) -> np.ndarray:
        """As in `lapex.rl.discrete_actions`, which needs torch and so is slow to import."""
        if not self.choices:
            return action
        taken = np.full_like(action, -1)
        for start, end in pairwise(accumulate(self.choices, initial=0)):
            taken[start + action[start:end].argmax()] = 1
        return taken

    @property
    def idle_action(self) -> np.ndarray | None:
        """The action that the simulator gets as zeros, or None if it has no such action."""
        space = self.simulator.action_space
        if self.choices or (space.low > 0).any() or (space.high < 0).any():
            return None
        low, high = np.array([space.low, space.high], np.float64).reshape(2, -1)
        return np.divide(-low - high, high - low, np.zeros_like(low), where=high > low)

    def _in_action_space(self, action: np.ndarray) -> Any:
        space = self.simulator.action_space
        if self.choices:
            return gymnasium.spaces.unflatten(space, self.as_taken(action) > 0)
        low, high = np.array([space.low, space.high], np.float64)
        scaled = low + (action.reshape(space.shape) + 1) / 2 * (high - low)
        return np.asarray(np.clip(scaled, low, high), space.dtype)

    def step(self, action: np.ndarray) -> tuple[np.ndarray, bool]:
        self.actions.append(action)
        outcome = self.simulator.step(self._in_action_space(action))
        self.observation, reward, terminated, truncated, info = outcome
        check_stable(self.simulator.unwrapped)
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
