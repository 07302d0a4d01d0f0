"""What exploration needs from an environment and from its tasks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from lapex.rl.settings import SimulatorSettings
from lapex.support.errors import Diverged


@dataclass(frozen=True)
class Task:
    reward: Callable[[Any, Any], Any]
    """Maps actions and next states (arrays or tensors, with any leading axes) to rewards."""
    scores: Callable[[np.ndarray], dict[str, float]]
    """Maps an episode's rewards to its named scores."""
    posture_cost: Callable[[np.ndarray], float] = lambda state: 0.0
    """How far a state is from the posture in which the task should be done. No score counts it."""


class Environment(ABC):
    """A Gymnasium simulator with actions in [-1, 1], episodes of fixed length and noisy states."""

    state_size: int
    action_size: int
    choices: tuple[int, ...] = ()
    """For discrete actions, the number in each choice. See `lapex.rl.discrete_actions`."""
    state_type: ClassVar[type] = np.float32
    """The type in which states are returned and stored."""
    tasks: ClassVar[dict[str, Task]] = {}
    cells: ClassVar[int] = 0
    """The number of grid cells over which coverage is measured."""
    state_box: ClassVar[tuple[tuple[float, float], ...]] = ()
    """The range of each dimension of a two-dimensional state, for drawing uncertainty maps."""
    rebuilds_on_reset: ClassVar[bool] = True
    """Whether each episode gets a new policy. That is too slow if episodes may be very short."""

    saved: tuple[str, ...] = ("physics", "random", "state", "elapsed")

    def __init__(self, settings: SimulatorSettings, seed: int) -> None:
        self.settings, self.simulator = settings, self.make_simulator()
        self.reset(seed)

    @abstractmethod
    def make_simulator(self) -> Any:
        """The unwrapped Gymnasium environment."""

    @abstractmethod
    def observe(self, info: Mapping[str, Any]) -> np.ndarray:
        """Return the noise-free state, given the simulator's latest `info`."""

    @property
    @abstractmethod
    def physics(self) -> np.ndarray:
        """The simulator's complete internal state, which determines its next steps."""

    @physics.setter
    @abstractmethod
    def physics(self, values: np.ndarray) -> None: ...

    @property
    @abstractmethod
    def pose(self) -> np.ndarray:
        """The values needed to draw the system. The first two are the `position`."""

    @property
    def position(self) -> np.ndarray:
        """The two true coordinates that routes and coverage are drawn in."""
        return self.pose[:2]

    @staticmethod
    def cell_of(positions: np.ndarray) -> np.ndarray:
        """Return the grid cell of each of the positions (n, 2), or -1 if it is outside the grid."""
        return np.full(len(positions), -1)

    @classmethod
    def coverage(cls, positions: np.ndarray) -> np.ndarray:
        """The percentage of cells visited up to each of the positions (n, 2)."""
        cells, first_visits = np.unique(cls.cell_of(positions), return_index=True)
        new = np.bincount(first_visits[cells >= 0], minlength=len(positions))
        return 100 * new.cumsum() / cls.cells

    @property
    def random(self) -> np.random.Generator:
        """The random generator of both the start states and the observation noise."""
        return self.simulator.np_random

    def reset(self, seed: int | None = None) -> np.ndarray:
        self.elapsed, self.terminated = 0, False
        return self._measure(self.simulator.reset(seed=seed)[1])

    def as_taken(self, action: np.ndarray) -> np.ndarray:
        """The action that is recorded when an explorer asks for this one."""
        return action

    def step(self, action: np.ndarray) -> tuple[np.ndarray, bool]:
        """Return the noisy next state and whether the episode is over. Also sets `true_state`."""
        _, _, self.terminated, _, info = self.simulator.step(np.clip(action, -1, 1))
        self.elapsed += 1
        return self._measure(info), self.terminated or self.elapsed >= self.settings.episode_steps

    def _measure(self, info: Mapping[str, Any]) -> np.ndarray:
        self.true_state = self.observe(info)
        if not np.isfinite(self.true_state).all():
            raise Diverged("The simulator's state isn't finite.")
        noise = self.random.normal(0, self.settings.observation_noise, self.state_size)
        self.state: np.ndarray = (self.true_state + noise).astype(self.state_type)
        return self.state
