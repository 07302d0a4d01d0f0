"""The interface of an explorer. The base class is itself the random baseline."""

import numpy as np

from lapex.rl.buffer import Buffer
from lapex.rl.environments.base import Environment
from lapex.rl.specs import ExplorationSpec
from lapex.support.loops import Loops
from lapex.support.randomness import stream_seed
from lapex.support.runtime import Runtime

Snapshot = dict[str, float | list[list[float]]]
"""What the figures show of an explorer at one step: numbers and maps, by name."""


class Explorer:
    saved: tuple[str, ...] = ("random",)

    def __init__(self, environment: Environment, spec: ExplorationSpec, runtime: Runtime) -> None:
        self.environment = environment
        self.random = np.random.default_rng(stream_seed(runtime.seed, "random actions"))

    def random_action(self) -> np.ndarray:
        return self.random.uniform(-1, 1, self.environment.action_size).astype(np.float32)

    def rebuild(self, buffer: Buffer, loops: Loops) -> None:
        """Learn a new policy from the buffer."""

    def act(self, state: np.ndarray) -> np.ndarray:
        return self.random_action()

    def snapshot(self) -> Snapshot:
        """Take a snapshot, without affecting the run."""
        return {}
