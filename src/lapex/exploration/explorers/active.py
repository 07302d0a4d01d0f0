"""The thesis's explorer: it seeks the utility in imagination before it meets it in the world."""

from functools import partial
from typing import Any

import numpy as np
import torch

from lapex.environments.base import Environment
from lapex.exploration.buffer import Buffer
from lapex.exploration.dynamics import Dynamics
from lapex.exploration.explorers.base import Explorer
from lapex.exploration.policy import Planner
from lapex.loops import Loops
from lapex.registry import UTILITIES
from lapex.runtime import Runtime
from lapex.settings.exploration import DynamicsSettings, PolicySettings, UtilitySettings

MAP_SIDE, MAP_ACTIONS = 32, 5


class Active(Explorer):
    saved = (*Explorer.saved, "planner")

    def __init__(
        self, environment: Environment, settings: dict[str, Any], runtime: Runtime
    ) -> None:
        super().__init__(environment, settings, runtime)
        model = Dynamics(
            settings["method"], environment, DynamicsSettings.parse(settings["model"]), runtime
        )
        policy = PolicySettings.parse(settings["policy"])
        self.planner = Planner(model, environment, settings["schedule"]["steps"], policy)
        self.utility = partial(
            UTILITIES[settings["utility"]].load(),
            settings=UtilitySettings.parse(settings["utility_settings"]),
        )

    def rebuild(self, buffer: Buffer, loops: Loops) -> None:
        self.planner.build_policy(buffer, self.environment.state, self.utility, loops)

    def act(self, state: np.ndarray) -> np.ndarray:
        return self.planner.agent.act(state)

    def snapshot(self) -> dict[str, Any]:
        """Figure 4.5's map: the epistemic variance over a grid of states, averaged over actions."""
        if not self.environment.state_box:
            return {}
        runtime = self.planner.runtime
        axes = [torch.linspace(*span, MAP_SIDE) for span in self.environment.state_box]
        states = torch.cartesian_prod(*axes).to(runtime.device)
        before = runtime.generator.get_state()
        total = states.new_zeros(len(states))
        for force in np.linspace(-1, 1, MAP_ACTIONS):
            actions = states.new_full((len(states), self.environment.action_size), force)
            total += self.planner.model.predict(states, actions).epistemic.sum(1)
        runtime.generator.set_state(before)
        return {"uncertainty": (total / MAP_ACTIONS).view(MAP_SIDE, MAP_SIDE).tolist()}
