"""Thesis section 5.3: a dynamics model's cost, calibration, and quality as an evaluator."""

import numpy as np
import torch

from lapex.metrics.regression import all_scores
from lapex.rl.buffer import Buffer
from lapex.rl.evaluate import Evaluation, Results
from lapex.rl.specs import EvaluationSpec
from lapex.support import state
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime
from lapex.support.stopwatch import Stopwatch, typical_seconds

BLOCKS, BLOCKS_PER_HELD_OUT = 200, 10
"""Consecutive steps are alike, so whole blocks are held out. On HalfCheetah they are episodes."""


def split(buffer: Buffer) -> tuple[Buffer, Buffer]:
    """The transitions to learn from, and the held-out ones."""
    block = np.arange(buffer.size) // max(1, buffer.size // BLOCKS)
    held_out = block % BLOCKS_PER_HELD_OUT == 1
    training, testing = (
        Buffer.from_arrays({name: values[rows] for name, values in buffer.arrays().items()})
        for rows in (~held_out, held_out)
    )
    return training, testing


class Trial(Evaluation):
    saved = (*Evaluation.saved, "training")

    def __init__(self, spec: EvaluationSpec, buffer: Buffer, runtime: Runtime) -> None:
        super().__init__(spec, buffer, runtime)
        self.buffer, self.held_out = split(buffer)
        self.training = Stopwatch(runtime.device)

    def run(self, loops: Loops) -> None:
        for _ in loops.range("fitting", 1):
            with self.training.running():
                self.planner.model.fit(self.buffer, loops)
        self.solve_tasks(loops, is_fitted=True)

    def results(self) -> Results:
        model, actors = self.planner.model, self.settings.policy.actors
        states, actions, next_states = self.held_out.tensors(model.runtime.device)
        predictive = model.predict(states, actions)
        total = predictive.aleatoric + predictive.epistemic
        columns = model.change(states, next_states), predictive.mean, total
        scores = all_scores(*(column.flatten().double().cpu().numpy() for column in columns))
        rows = torch.arange(actors) % len(states)
        batch = states[rows], actions[rows]
        costs = {
            "fit_seconds": self.training.seconds,
            "predict_ms": 1e3 * typical_seconds(lambda: model.predict(*batch), states.device),
            "memory_mb": sum(a.nbytes for a in state.capture(model.scaled).values()) / 1e6,
        }
        return super().results()[0] | scores | costs, {}
