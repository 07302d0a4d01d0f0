"""Explorations that take a fraction of a second, and a check that they can stop anywhere."""

import numpy as np
import torch
from helpers import study

from lapex.rl.explore import Exploration
from lapex.studies.exploration import specs
from lapex.support import state
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime

CPU = torch.device("cpu")
SHORT = {"steps": 70, "warmup_steps": 20, "rebuild_every": 25, "snapshot_every": 35}
EXPLORERS = [
    ("mountain_car", "dropout-renyi"),
    ("mountain_car", "laplace_subnet-entropy"),
    ("ant_maze", "laplace_last_mc-variance"),
    ("half_cheetah", "laplace_subnet_mc-renyi"),
    ("half_cheetah", "ensemble-trajectory_variance"),
    ("half_cheetah", "ensemble-prediction_error_reactive"),
    ("ant_maze", "laplace_last-information_planned"),
    ("mountain_car", "ensemble-information_planned"),
    ("half_cheetah", "sac-flipping"),
    ("half_cheetah", "correlated"),
    ("half_cheetah", "random"),
]


def short_study(departures=False, **more):
    policy = {
        "warm_start": True,
        "branch_share": 0.5,
        "standardise_rewards": True,
        "clip_states": True,
        "act_with_noise": True,
        "imagined_only": False,
    }
    model = {"samples": 4, "leapfrog_steps": 2, "snapshots": 3}
    changes = {"model": model}
    if departures:
        changes = {"policy": policy, "model": model | {"warm_start": True}}
        changes["planner"] = {"value_weight": 0.3, "value_lag": 5}
    return study(
        all_environments={
            "checkpoints": [70],
            "simulator": {"episode_steps": 30},
            "exploration": SHORT | changes,
            "evaluation": {"policies": 2, "episodes": 2},
        }
        | more
    )


def exploration(problem, explorer, departures=False, runtime=None):
    settings = specs.exploration(short_study(departures), problem, explorer)
    return Exploration(settings, runtime or Runtime(0))


def finished(work):
    work.run(Loops())
    return work


def assert_resumes_exactly(build):
    """Restart from a checkpoint in every kind of loop, and from some spread over the run."""
    whole, checkpoints = build(), []

    def save():
        arrays = {name: array.copy() for name, array in state.capture(whole).items()}
        checkpoints.append((dict(loops.positions), arrays))

    loops = Loops(save)
    whole.run(loops)
    by_kind = {tuple(positions): (positions, arrays) for positions, arrays in checkpoints}
    for positions, arrays in [*by_kind.values(), *checkpoints[5 :: len(checkpoints) // 4]]:
        resumed, again = build(), Loops()
        state.restore(resumed, arrays, CPU)
        again.positions = dict(positions)
        resumed.run(again)
        np.testing.assert_equal(state.capture(resumed), checkpoints[-1][1], err_msg=str(positions))
