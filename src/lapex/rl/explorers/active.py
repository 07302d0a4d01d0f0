"""The thesis's explorer, whose policy is trained to maximise the utility inside the model."""

from functools import partial

import numpy as np

from lapex.rl.buffer import Buffer
from lapex.rl.dynamics import Dynamics
from lapex.rl.environments.base import Environment
from lapex.rl.explorers.base import Explorer, Snapshot
from lapex.rl.explorers.maps import uncertainty_map
from lapex.rl.policy import PolicyBuilder
from lapex.rl.specs import PolicySpec
from lapex.support.loops import Loops
from lapex.support.registry import UTILITIES
from lapex.support.runtime import Runtime


class Active(Explorer):
    saved = (*Explorer.saved, "planner")

    def __init__(self, environment: Environment, spec: PolicySpec, runtime: Runtime) -> None:
        super().__init__(environment, spec, runtime)
        model = Dynamics(spec.method, environment, spec.model, runtime, spec.learn_terminations)
        self.planner = PolicyBuilder(model, environment, spec.schedule.steps, spec.policy)
        self.utility = partial(UTILITIES[spec.utility].load(), settings=spec.utility_settings)

    def rebuild(self, buffer: Buffer, loops: Loops) -> None:
        self.planner.build_policy(buffer, self.environment.state, self.utility, loops)

    def act(self, state: np.ndarray) -> np.ndarray:
        return self.planner.agent.act(state)

    def snapshot(self) -> Snapshot:
        return uncertainty_map(self.planner.model, self.environment)
