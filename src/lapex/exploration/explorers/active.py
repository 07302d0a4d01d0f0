"""The thesis's explorer, whose policy is trained to maximise the utility inside the model."""

from functools import partial
from typing import Any

import numpy as np

from lapex.environments.base import Environment
from lapex.exploration.buffer import Buffer
from lapex.exploration.dynamics import Dynamics
from lapex.exploration.explorers.base import Explorer
from lapex.exploration.explorers.maps import uncertainty_map
from lapex.exploration.policy import PolicyBuilder
from lapex.loops import Loops
from lapex.registry import UTILITIES
from lapex.runtime import Runtime
from lapex.settings.exploration import DynamicsSettings, PolicySettings, UtilitySettings


class Active(Explorer):
    saved = (*Explorer.saved, "planner")

    def __init__(
        self, environment: Environment, settings: dict[str, Any], runtime: Runtime
    ) -> None:
        super().__init__(environment, settings, runtime)
        model_settings = DynamicsSettings.parse(settings["model"])
        terminations = settings.get("learn_terminations", False)
        model = Dynamics(settings["method"], environment, model_settings, runtime, terminations)
        policy = PolicySettings.parse(settings["policy"])
        self.planner = PolicyBuilder(model, environment, settings["schedule"]["steps"], policy)
        self.utility = partial(
            UTILITIES[settings["utility"]].load(),
            settings=UtilitySettings.parse(settings["utility_settings"]),
        )

    def rebuild(self, buffer: Buffer, loops: Loops) -> None:
        self.planner.build_policy(buffer, self.environment.state, self.utility, loops)

    def act(self, state: np.ndarray) -> np.ndarray:
        return self.planner.agent.act(state)

    def snapshot(self) -> dict[str, Any]:
        return uncertainty_map(self.planner.model, self.environment)
