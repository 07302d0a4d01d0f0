import sys

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.spaces import Box
from helpers import study

from lapex.rl.environments.any_gymnasium import AnyGymnasium
from lapex.rl.explore import Exploration
from lapex.rl.specs import EnvironmentSpec, exploration_spec
from lapex.support import state
from lapex.support.errors import LapexError
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime

SETTINGS = study().explore


class Ramp(gymnasium.Env):
    """Adds its action, which lies in [2, 5], to a total. It ends past 30."""

    observation_space, action_space = Box(0, 99, (1, 1)), Box(2, 5, (1,))

    def reset(self, seed=None, options=None):
        self.total = np.zeros((1, 1), np.float32)
        return self.total, {}

    def step(self, action):
        assert self.action_space.contains(action) and self.total <= 30
        self.total += action  # in place, as careless environments do
        return self.total, 0.0, bool(self.total > 30), False, {}


gymnasium.register("Ramp-v0", Ramp, disable_env_checker=True)


@pytest.mark.parametrize("explorer", [("random", ""), ("ensemble", "renyi")])
def test_action_bounds_and_termination_are_honoured(explorer):
    place = EnvironmentSpec(problem="Ramp-v0", method=explorer[0], simulator=SETTINGS.simulator)
    settings = exploration_spec(place, explorer[1], SETTINGS.exploration)
    run = Exploration(settings, Runtime(0), AnyGymnasium("Ramp-v0", SETTINGS.simulator, 0))
    run.run(Loops())
    before, actions, after = (array[:, 0] for array in run.buffer.arrays().values())
    np.testing.assert_allclose(after - before, 3.5 + 1.5 * actions, atol=1e-5)
    np.testing.assert_array_equal(run.ends == 2, after > 30)
    assert (before[1:][after[:-1] > 30] == 0).all() and (after > 30).sum() > 10


def test_it_keeps_the_time_limit_and_is_restored_by_replay():
    first, second = (AnyGymnasium("Pendulum-v1", SETTINGS.simulator, 3) for _ in range(2))
    actions = np.random.default_rng(0).uniform(-1, 1, (260, 1)).astype(np.float32)
    assert [first.step(action)[1] for action in actions[:200]] == [False] * 199 + [True]
    first.reset()
    for action in actions[200:250]:
        first.step(action)
    state.restore(second, state.capture(first), torch.device("cpu"))
    for action in actions[250:]:
        np.testing.assert_array_equal(first.step(action)[0], second.step(action)[0])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Pendulun-v1", "Did you mean: `Pendulum`"),
        ("nowhere:Thing-v0", "No module named 'nowhere'"),
    ],
)
def test_other_environments_are_refused(name, message):
    with pytest.raises(LapexError, match=message):
        AnyGymnasium(name, SETTINGS.simulator, 0)


class Custom(Ramp):
    def __init__(self, actions=Ramp.action_space, reward=0.0):
        self.action_space, self.reward = actions, reward

    def step(self, action):
        self.last_action = action
        return self.total, self.reward, False, False, {}


gymnasium.register("Custom-v0", Custom, disable_env_checker=True)


def test_actions_that_are_text_are_refused():
    with pytest.raises(LapexError, match="actions of Custom-v0 are Text"):
        AnyGymnasium("Custom-v0", SETTINGS.simulator, 0, {"actions": gymnasium.spaces.Text(5)})


def custom(**keywords):
    return AnyGymnasium("Custom-v0", SETTINGS.simulator, 0, keywords)


@pytest.mark.parametrize(
    ("low", "high", "dtype"),
    [
        (-np.inf, np.inf, np.float32),
        *((-np.finfo(t).max, np.finfo(t).max, t) for t in (np.float16, np.float32, np.float64)),
        (0, np.finfo(np.float32).max, np.float64),
        (-np.finfo(np.float32).max / 2, 1, np.float32),
        (0, sys.maxsize, np.float64),
    ],
)
def test_bounds_that_stand_for_infinity_are_refused(low, high, dtype):
    actions = Box(np.array([-1, low], dtype), np.array([1, high], dtype), dtype=dtype)
    with pytest.raises(LapexError, match="no usable bounds"):
        custom(actions=actions)


@pytest.mark.parametrize(("bound", "dtype"), [(1e12, np.float64), (40_000, np.float16)])
def test_wide_bounds_that_are_real_are_kept(bound, dtype):
    environment = custom(actions=Box(-bound, bound, (1,), dtype))
    environment.step(np.array([0.5], np.float32))
    assert environment.simulator.unwrapped.last_action == bound / 2


def test_a_reward_must_be_one_finite_number():
    action, environment = np.zeros(1, np.float32), custom(reward=np.array([2.5]))
    environment.step(action)
    assert environment.reward == 2.5
    for reward, message in [(None, "one number"), ([1, 2], "one number"), (np.nan, "isn't finite")]:
        with pytest.raises(LapexError, match=message):
            custom(reward=reward).step(action)
