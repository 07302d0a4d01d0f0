"""A baseline that the thesis lacks: pink noise for actions (Eberhard et al. 2023).

Uniform noise mostly cancels itself. Pink noise holds a force for a while, and so travels further.
"""

import numpy as np

from lapex.rl.environments.base import Environment
from lapex.rl.explorers.base import Explorer
from lapex.rl.noise import PINK, coloured
from lapex.rl.specs import ExplorationSpec
from lapex.support.runtime import Runtime


class Correlated(Explorer):
    saved = (*Explorer.saved, "actions")

    def __init__(self, environment: Environment, spec: ExplorationSpec, runtime: Runtime) -> None:
        super().__init__(environment, spec, runtime)
        self.actions = np.zeros((0, environment.action_size), np.float32)
        """All the actions of the current episode."""

    def act(self, state: np.ndarray) -> np.ndarray:
        environment = self.environment
        if environment.elapsed == 0 or not len(self.actions):
            shape = environment.settings.episode_steps, environment.action_size
            white = self.random.standard_normal(shape)
            self.actions = coloured(white, PINK).clip(-1, 1).astype(np.float32)
        return self.actions[environment.elapsed]
