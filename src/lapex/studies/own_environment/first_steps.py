"""Takes a few steps in a user's environment before any job, so that its faults show early."""

import inspect
import sys
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from lapex.rl.environments.any_gymnasium import AnyGymnasium
from lapex.support.errors import Diverged, LapexError

STEPS = 10


class Facts(NamedTuple):
    sizes: tuple[int, int]
    """The lengths of a state and of an action."""
    longest_episode: int
    sources: list[str]
    """The files that define the environment."""
    obeys_seed: bool


def _start_of_episode(environment: AnyGymnasium) -> list[list[float]]:
    """The first states and rewards of the first episode, under actions that are always the same."""
    actions = np.random.default_rng(0).uniform(-1, 1, (STEPS, environment.action_size))
    actions[0] = 0
    environment.episode = -1
    rows = [environment.reset().tolist()]
    for index, action in enumerate(actions.astype(np.float32)):
        try:
            state, is_over = environment.step(action)
        except Diverged:
            if index == 0:
                raise
            break  # the runs will record it, and may well get further
        rows.append([*state, environment.reward])
        if is_over:
            break
    return rows


def _source_files(environment: AnyGymnasium) -> list[str]:
    registering = sys.modules.get(environment.name.rpartition(":")[0])
    modules = inspect.getmodule(type(environment.simulator.unwrapped)), registering
    files = [getattr(module, "__file__", None) or "" for module in modules]
    return [file for file in files if file.endswith(".py")]


def take_first_steps(name: str, make: Callable[[], AnyGymnasium]) -> Facts:
    """Start the same episode twice in one copy of the environment, and once in another."""
    try:
        environment = make()
        with closing(environment.simulator):
            first, repeated = _start_of_episode(environment), _start_of_episode(environment)
        other = make()
        with closing(other.simulator):
            obeys_seed = first == repeated == _start_of_episode(other)
    except LapexError:
        raise
    except Exception as error:
        raise LapexError(f"{name} fails on its first reset or steps: {error!r}") from None
    spec, limit = environment.simulator.spec, environment.settings.episode_steps
    return Facts(
        (environment.state_size, environment.action_size),
        min(limit, (spec and spec.max_episode_steps) or limit),
        _source_files(environment),
        obeys_seed,
    )
