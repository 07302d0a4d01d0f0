"""Scores one run of `explore` on a test set that is pooled from all the runs."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lapex import records
from lapex.estimators.scaled import ScaledEstimator, Scaler
from lapex.metrics.state_coverage import state_coverage
from lapex.pipeline.divergence import Divergence
from lapex.rl.buffer import Buffer
from lapex.rl.dynamics import change_of
from lapex.rl.settings import EVALUATOR
from lapex.studies.own_environment.specs import ScoringSpec
from lapex.support.errors import Diverged
from lapex.support.loops import Loops
from lapex.support.randomness import stream_seed
from lapex.support.runtime import Runtime

CPU = torch.device("cpu")
BLOCK, BLOCKS_PER_HELD_OUT = 10, 10
"""Whole blocks of steps are held out, because neighbouring steps are nearly the same."""


class Scored(NamedTuple):
    """Two fields of a header."""

    scores: list[tuple[str, int, float]]
    """Each is a metric, a step and a value."""
    diverged: list[Divergence]


def transitions(
    buffer: records.Record, held_out: bool, steps: int | None = None
) -> tuple[Tensor, Tensor]:
    """The inputs (state and action) and changes of state of the training or held-out blocks."""
    states, actions, next_states = Buffer.from_arrays(buffer.arrays, steps).tensors(CPU)
    is_held_out = (torch.arange(len(states)) // BLOCK + 1) % BLOCKS_PER_HELD_OUT == 0
    rows = is_held_out == held_out
    return torch.cat([states, actions], 1)[rows], change_of(states, next_states)[rows]


def episode_length(ends: np.ndarray) -> float:
    """The mean length of the finished episodes. If none has finished, it is the steps so far."""
    last_steps = np.flatnonzero(ends)
    return float((last_steps[-1] + 1) / len(last_steps) if len(last_steps) else len(ends))


def best_episode(rewards: np.ndarray, ends: np.ndarray) -> float:
    """The highest return of a finished episode. If none has finished, it is the return so far."""
    *finished, unfinished = np.split(rewards, np.flatnonzero(ends) + 1)
    return float(max(episode.sum() for episode in finished or [unfinished]))


def score(
    spec: ScoringSpec, seed: int, buffer: records.Record, buffers: list[records.Record]
) -> Scored:
    """`buffers` has those of all the runs."""
    reached = np.concatenate([run[key] for run in buffers for key in ("states", "next_states")])
    held_out, size = [transitions(run, True) for run in buffers], reached.shape[1]
    test_inputs, test_changes = (torch.cat(parts) for parts in zip(*held_out, strict=True))
    scaler = Scaler(size, CPU)
    scaler.fit(test_changes)

    scores, diverged = [], buffer.header["diverged"]
    for step in (step for step in spec.checkpoints if step <= len(buffer["states"])):
        visited = np.concatenate([buffer["states"][:step], buffer["next_states"][:step]])
        scores.append(("coverage", step, state_coverage(visited, reached.min(0), reached.max(0))))
        ends = buffer["ends"][:step]
        scores.append(("episode_length", step, episode_length(ends)))
        scores.append(("terminations", step, float(buffer["terminated"][:step].sum())))
        scores.append(("best_episode", step, best_episode(buffer["rewards"][:step], ends)))
        inputs, changes = transitions(buffer, False, step)
        runtime = Runtime(stream_seed(seed, "evaluator", step))
        model = ScaledEstimator(EVALUATOR, inputs.shape[1], size, spec.evaluator, runtime)
        try:
            model.fit(inputs, changes, Loops())
        except Diverged as error:
            diverged.append({"seed": seed, "step": step, "reason": str(error)})
            continue
        errors = model.targets.invert(model.predict(test_inputs).mean) - test_changes
        scores.append(("model_error", step, float((errors / scaler.scale).square().mean().sqrt())))
    return Scored(scores, diverged)
