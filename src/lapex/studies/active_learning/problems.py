"""The problems, each as a pool of rows that may be labelled and a test set."""

from collections.abc import Callable
from functools import partial

import gymnasium
import numpy as np
from mlxtend.data import boston_housing_data
from sklearn.datasets import load_diabetes, make_friedman1, make_friedman3
from sklearn.model_selection import train_test_split

import lapex.rl.environments.robot  # noqa: F401 (it keeps MuJoCo's log out of the working folder)
from lapex.records import Arrays
from lapex.studies.active_learning.settings import TEST_SHARE
from lapex.support.randomness import stream_seed

EPISODE_STEPS = 100

Rows = tuple[np.ndarray, np.ndarray]


def transitions(name: str, velocity: int, rows: int, random_state: int) -> Rows:
    """States with random actions, and the change that follows in the state's value `velocity`."""
    x, y = [], []
    with gymnasium.make(name, max_episode_steps=EPISODE_STEPS) as simulator:
        simulator.action_space.seed(stream_seed(random_state, "actions"))
        state = simulator.reset(seed=random_state)[0]
        for _ in range(rows):
            action = simulator.action_space.sample()
            after, _, terminated, truncated, _ = simulator.step(action)
            x.append(np.r_[state, action])
            y.append(after[velocity] - state[velocity])
            state = simulator.reset()[0] if terminated or truncated else after
    return np.array(x), np.array(y)


TABLES: dict[str, Callable[[], Rows]] = {
    "boston": boston_housing_data,
    "diabetes": partial(load_diabetes, return_X_y=True),
}
SIMULATED: dict[str, Callable[..., Rows]] = {
    "friedman_1": partial(make_friedman1, noise=1.0),
    "friedman_3": partial(make_friedman3, noise=0.1),
    "hopper": partial(transitions, "Hopper-v5", 5),
    "half_cheetah": partial(transitions, "HalfCheetah-v5", 8),
}


def split(problem: str, seed: int, simulated_rows: int) -> Arrays:
    """The pool is in random order. A simulated test set shares no episode with it."""
    first, second = (stream_seed(seed, problem, part) % 2**32 for part in ("pool", "test"))
    if problem in TABLES:
        parts = train_test_split(*TABLES[problem](), test_size=TEST_SHARE, random_state=first)
        x_pool, x_test, y_pool, y_test = parts
    else:
        x_pool, y_pool = SIMULATED[problem](simulated_rows, random_state=first)
        x_test, y_test = SIMULATED[problem](simulated_rows, random_state=second)
    order = np.random.default_rng(stream_seed(seed, problem, "order")).permutation(len(y_pool))
    return {"x_pool": x_pool[order], "y_pool": y_pool[order], "x_test": x_test, "y_test": y_test}
