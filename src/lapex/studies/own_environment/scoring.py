"""Scores one run of `explore` on a test set that is pooled from all the runs."""

from typing import Any

import numpy as np
import torch

from lapex import records
from lapex.errors import Diverged
from lapex.estimators.scaled import ScaledEstimator, Scaler
from lapex.loops import Loops
from lapex.metrics.state_coverage import state_coverage
from lapex.randomness import stream_seed
from lapex.runtime import Runtime
from lapex.settings.exploration import EVALUATOR, DynamicsSettings

BLOCK, BLOCKS_PER_HELD_OUT = 10, 10
"""Whole blocks of steps are held out, because neighbouring steps are nearly the same."""


def transitions(buffer: records.Record, held_out: bool, steps: int | None = None) -> torch.Tensor:
    """Rows of state, action and change of state, from the training or the held-out blocks."""
    states = buffer["states"]
    rows = np.hstack([states, buffer["actions"], buffer["next_states"] - states])[:steps]
    is_held_out = (np.arange(len(rows)) // BLOCK + 1) % BLOCKS_PER_HELD_OUT == 0
    return torch.tensor(rows[is_held_out == held_out])


def score(
    settings: dict[str, Any], seed: int, buffer: records.Record, buffers: list[records.Record]
) -> dict[str, Any]:
    """Returns the header fields `scores` and `diverged`. `buffers` has those of all the runs."""
    reached = np.concatenate([run[key] for run in buffers for key in ("states", "next_states")])
    test, size = torch.cat([transitions(run, True) for run in buffers]), reached.shape[1]
    scaler, evaluator = Scaler(size, test.device), DynamicsSettings.parse(settings["evaluator"])
    scaler.fit(test[:, -size:])

    scores, diverged = [], buffer.header["diverged"]
    for step in (step for step in settings["checkpoints"] if step <= len(buffer["states"])):
        visited = np.concatenate([buffer["states"][:step], buffer["next_states"][:step]])
        scores.append(["coverage", step, state_coverage(visited, reached.min(0), reached.max(0))])
        train = transitions(buffer, False, step)
        runtime = Runtime(stream_seed(seed, "evaluator", step))
        model = ScaledEstimator(EVALUATOR, train.shape[1] - size, size, evaluator, runtime)
        try:
            model.fit(train[:, :-size], train[:, -size:], Loops())
        except Diverged as error:
            diverged.append({"seed": seed, "step": step, "reason": str(error)})
            continue
        errors = model.targets.invert(model.predict(test[:, :-size]).mean) - test[:, -size:]
        scores.append(["model_error", step, float((errors / scaler.scale).square().mean().sqrt())])
    return {"scores": scores, "diverged": diverged}
