"""A small Gymnasium environment whose dynamics, reward and termination are known exactly."""

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from helpers import study

from lapex.rl.specs import EnvironmentSpec, exploration_spec
from lapex.studies.own_environment.exploring import OwnExploration
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime

LIMIT = 20
SETTINGS = study("laptop").explore


class Ledge(gymnasium.Env):
    """An action moves the position by up to `stride`, and the episode ends 1 away from `centre`.

    The reward is 1 plus the position, so it is best to stay just short of the right-hand edge.
    The second state value is a clock.
    """

    observation_space, action_space = Box(-np.inf, np.inf, (2,), np.float64), Box(-1, 1, (1,))

    def __init__(self, centre=0.0, stride=0.4):
        self.centre, self.stride = centre, stride

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.position, self.clock = self.np_random.uniform(-0.2, 0.2), 0.0
        return np.array([self.centre + self.position, self.clock]), {}

    def step(self, action):
        self.position += self.stride * float(action[0])
        self.clock += 0.1
        state = np.array([self.centre + self.position, self.clock])
        return state, 1 + self.position, abs(self.position) > 1, False, {}


gymnasium.register("Ledge-v0", Ledge, max_episode_steps=LIMIT)


def spec_of(explorer="random", steps=400, env_kwargs=(), **changes):
    method, _, utility = explorer.partition("-")
    place = EnvironmentSpec(
        problem="Ledge-v0", method=method, simulator=SETTINGS.simulator, env_kwargs=dict(env_kwargs)
    )
    spec = exploration_spec(place, utility, SETTINGS.exploration)
    changes["schedule"] = changes.get("schedule", {}) | {"steps": steps}
    return spec.changed(**{key: value for key, value in changes.items() if hasattr(spec, key)})


def explored(explorer="random", steps=400, **changes):
    run = OwnExploration(spec_of(explorer, steps, **changes), Runtime(0))
    run.run(Loops())
    return run
