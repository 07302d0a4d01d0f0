"""Discrete actions, dictionaries of states, goals and unstable robots in `explore`."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiDiscrete
from ledge import SETTINGS, Ledge, spec_of

from lapex.rl.environments.any_gymnasium import AnyGymnasium
from lapex.studies.own_environment.exploring import OwnExploration
from lapex.studies.own_environment.scoring import best_episode
from lapex.support.errors import Diverged
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime


class Echo(gymnasium.Env):
    """The state is the sum of the last action's values, and whether a step was taken."""

    observation_space = Dict(total=Box(-9, 9, (1,), np.float64), used=Discrete(2))

    def __init__(self, several=False):
        self.action_space = MultiDiscrete([2, 3]) if several else Discrete(3, start=-1)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        return {"total": np.zeros(1), "used": 0}, {}

    def step(self, action):
        assert self.action_space.contains(action)
        return {"total": np.array([np.sum(action)], float), "used": 1}, 0.0, False, False, {}


class PaidLedge(Ledge):
    """Each step earns `usual`, and a fall to the left or to the right earns its own reward."""

    def __init__(self, usual, left, right):
        super().__init__()
        self.usual, self.left, self.right = usual, left, right

    def step(self, action):
        state, _, has_fallen, *rest = super().step(action)
        at_edge = self.right if self.position > 0 else self.left
        return state, at_edge if has_fallen else self.usual, has_fallen, *rest


gymnasium.register("Echo-v0", Echo, max_episode_steps=10)
gymnasium.register("PaidLedge-v0", PaidLedge, max_episode_steps=20)


def explored(name, explorer, steps, keywords):
    brief = {"model": {"max_steps": 5}, "policy": {"episodes": 1, "horizon": 2}}
    spec = spec_of(explorer, steps, keywords, **brief).changed(problem=name)
    run = OwnExploration(spec, Runtime(0))
    run.run(Loops())
    return run


@pytest.mark.parametrize(
    "explorer", ["correlated", "ensemble-renyi", "laplace_last-information_planned"]
)
@pytest.mark.parametrize(("several", "values"), [(False, [-1, 0, 1]), (True, [0, 1, 0, 1, 2])])
def test_the_stored_action_is_the_one_that_the_environment_took(explorer, several, values):
    run = explored("Echo-v0", explorer, 105, {"several": several}).transitions()
    assert set(run["actions"].flat) == {-1, 1} and (run["actions"] == 1).any(0).all()
    np.testing.assert_array_equal(run["next_states"][:, 0], (run["actions"] == 1) @ values)
    assert (run["next_states"][:, 1:] == [0, 1]).all()


@pytest.mark.parametrize(
    ("usual", "left", "right", "avoided"),
    [
        (1, 1, 1, {-1, 1}),  # a reward for staying alive
        (-1, -1, -1, set()),  # a cost for each step until a goal
        (0, -1, 1, {-1}),
        (-0.1, -100, 100, {-1}),
        (0, 0, 0, {-1, 1}),  # random actions fall at once
    ],
)
def test_only_terminations_that_are_worse_than_going_on_are_avoided(usual, left, right, avoided):
    run = explored("PaidLedge-v0", "random", 600, {"usual": usual, "left": left, "right": right})
    sides = np.sign(run.buffer.next_states[:, 0])
    assert set(sides[run.buffer.terminated]) == avoided
    assert set(sides[run.transitions()["terminated"]]) == {-1, 1}


def test_the_idle_action_reaches_the_simulator_as_zero():
    environment = AnyGymnasium("Pendulum-v1", SETTINGS.simulator, 0)
    environment.simulator.action_space = Box(-1, 3, (1,))
    environment.step(environment.idle_action)
    assert environment.simulator.unwrapped.last_u == 0
    assert AnyGymnasium("CartPole-v1", SETTINGS.simulator, 0).idle_action is None


def test_a_robot_that_mujoco_resets_has_diverged():
    environment = AnyGymnasium("Hopper-v5", SETTINGS.simulator, 0)
    environment.simulator.unwrapped.data.qvel[:] = 1e12
    with pytest.raises(Diverged, match="unstable"):
        environment.step(np.zeros(3, np.float32))
    assert not Path("MUJOCO_LOG.TXT").exists()


@pytest.mark.parametrize(
    ("ends", "best"), [([0, 1, 2, 0], 3), ([2, 0, 1, 0], 5), ([0, 0, 0, 0], 10)]
)
def test_the_best_episode_is_a_finished_one_if_there_is_any(ends, best):
    assert best_episode(np.arange(1.0, 5), np.array(ends)) == best
