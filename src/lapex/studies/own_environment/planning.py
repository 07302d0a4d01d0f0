"""Fits one run's final model, and measures what planning in it earns in the real environment."""

from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from lapex.estimators.scaled import ScaledEstimator
from lapex.records import FAILURE, Record
from lapex.rl.buffer import Buffer
from lapex.rl.environments.any_gymnasium import AnyGymnasium
from lapex.rl.reward_planning import RewardPlanner, WorldModel
from lapex.studies.own_environment.scoring import Scored
from lapex.studies.own_environment.specs import PlanningSpec
from lapex.support import state
from lapex.support.errors import Diverged
from lapex.support.randomness import stream_seed
from lapex.support.runtime import Runtime

Policy = Callable[[AnyGymnasium], np.ndarray]


class Planning(NamedTuple):
    scored: Scored
    models: list[Record]
    """The dynamics model and the termination model, as `lapex.load` opens them."""


def mean_return(spec: PlanningSpec, seed: int, policy: Policy) -> float:
    """The mean over new episodes, whose start states depend only on the seed."""
    environment = AnyGymnasium.from_spec(spec, stream_seed(seed, "returns"))
    total, episodes = 0.0, spec.control.episodes
    with closing(environment.simulator):
        for _ in range(episodes):
            is_over = False
            while not is_over:
                _, is_over = environment.step(policy(environment))
                total += environment.reward
            environment.reset()
    return total / episodes


def random_return(spec: PlanningSpec, seed: int) -> float:
    random = np.random.default_rng(stream_seed(seed, "random returns"))
    return mean_return(
        spec, seed, lambda env: random.uniform(-1, 1, env.action_size).astype(np.float32)
    )


def as_saved_model(scaled: ScaledEstimator, seed: int) -> Record:
    """The record that `Model.save` would write for this estimator."""
    settings = scaled.estimator.settings
    header = {
        "method": scaled.method,
        "seed": seed,
        "settings": settings.model_dump(mode="json"),
        "inputs": len(scaled.inputs.scale),
        "columns": None,
        "encoding": None,
        "target_shape": [scaled.estimator.outputs],
        "classes": [False, True] if settings.classifies else None,
    }
    return Record("model", header, state.capture(scaled))


def fit_model(spec: PlanningSpec, seed: int, run: Record) -> WorldModel:
    if len(run["states"]) < 2:
        raise Diverged("The run ended before it had transitions to learn from.")
    sizes = run["states"].shape[1], run["actions"].shape[1]
    runtime = Runtime(stream_seed(seed, "final model"))
    model = WorldModel(*sizes, spec.evaluator, runtime)
    model.fit(Buffer.from_arrays(run.arrays), run["rewards"])
    return model


def plan(spec: PlanningSpec, seed: int, run: Record) -> Planning:
    """A run that diverged still gets a model of the steps that it took, but no return."""
    steps, found = len(run["states"]), Scored(scores=[], diverged=[])
    models: list[Record] = []
    try:
        model = fit_model(spec, seed, run)
        models = [as_saved_model(part, seed) for part in (model.dynamics, model.termination.scaled)]
        if not run.header["diverged"]:
            environment = AnyGymnasium.from_spec(spec, seed)
            with closing(environment.simulator):
                choices, idle = environment.choices, environment.idle_action
            planner = RewardPlanner(model, spec.control, choices)
            planned = mean_return(spec, seed, lambda e: planner.act(e.state, e.elapsed == 0))
            found.scores.append(("planned_return", steps, planned))
            found.scores.append(("random_return", steps, random_return(spec, seed)))
            if idle is not None:
                found.scores.append(("idle_return", steps, mean_return(spec, seed, lambda _: idle)))
    except Diverged as error:
        found.diverged.append({"seed": seed, "step": steps, "reason": str(error)})
        models = models or [Record(FAILURE, {"reason": str(error)})] * 2
    return Planning(found, models)
