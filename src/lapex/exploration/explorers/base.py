"""The interface of an explorer. The base class is itself the random baseline."""

from typing import Any

import numpy as np

from lapex.environments.base import Environment
from lapex.exploration.buffer import Buffer
from lapex.loops import Loops
from lapex.randomness import stream_seed
from lapex.runtime import Runtime


class Explorer:
    saved: tuple[str, ...] = ("random",)

    def __init__(
        self, environment: Environment, settings: dict[str, Any], runtime: Runtime
    ) -> None:
        """`settings` is the run's slice of the config: see `lapex.studies.exploration.slices`."""
        self.environment = environment
        self.random = np.random.default_rng(stream_seed(runtime.seed, "random actions"))

    def random_action(self) -> np.ndarray:
        return self.random.uniform(-1, 1, self.environment.action_size).astype(np.float32)

    def rebuild(self, buffer: Buffer, loops: Loops) -> None:
        """Learn a new policy from the buffer."""

    def act(self, state: np.ndarray) -> np.ndarray:
        return self.random_action()

    def snapshot(self) -> dict[str, Any]:
        """Return numbers or nested lists for the figures, without affecting the run."""
        return {}
