"""Scores a buffer without a policy, by the error on task transitions of a model trained on it."""

import numpy as np
import torch

from lapex.metrics.state_coverage import state_coverage
from lapex.rl.buffer import Buffer
from lapex.rl.dynamics import Dynamics
from lapex.rl.environments.factory import make_environment
from lapex.rl.specs import TaskErrorSpec
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime


def task_errors(model: Dynamics, test_sets: dict[str, Buffer]) -> dict[str, float]:
    """The model's RMSE on each task's transitions.

    The unit is the standard deviation of the change of state, over all the tasks' transitions. So
    it is the same for every buffer, and predicting the mean change scores about 1.
    """
    changes, errors = [], {}
    for task, test_set in test_sets.items():
        states, actions, next_states = test_set.tensors(model.runtime.device)
        predicted = model.advance(states, model.predict(states, actions).mean)
        changes.append(next_states - states)
        errors[task] = predicted - next_states
    spread = torch.cat(changes).std(0, correction=0)
    return {task: float((error / spread).square().mean().sqrt()) for task, error in errors.items()}


class TaskError:
    """Trains one small network on the buffer as it stood at each checkpoint, and scores it."""

    saved = ("runtime", "model", "scores")

    def __init__(
        self,
        spec: TaskErrorSpec,
        buffer: Buffer,
        test_sets: dict[str, Buffer],
        runtime: Runtime,
    ) -> None:
        self.buffer, self.test_sets, self.runtime = buffer, test_sets, runtime
        self.tasks = spec.tasks
        self.checkpoints = [step for step in spec.checkpoints if step <= buffer.size]
        self.environment = make_environment(spec, runtime.seed)
        self.model = Dynamics("map", self.environment, spec.model, runtime)
        self.scores: dict[str, dict[str, float]] = {}
        """The scores by step, and then by metric."""

    def run(self, loops: Loops) -> None:
        for index in loops.range("checkpoints", len(self.checkpoints)):
            step = self.checkpoints[index]
            so_far = Buffer.from_arrays(self.buffer.arrays(), step)
            self.model.fit(so_far, loops)
            errors = task_errors(self.model, self.test_sets)
            self.scores[str(step)] = {
                "task_error": float(np.mean([errors[task] for task in self.tasks])),
                **{f"task_error_{task}": errors[task] for task in self.tasks},
                "state_coverage": self._state_coverage(so_far),
            }

    def _state_coverage(self, buffer: Buffer) -> float:
        """The grid spans the tasks' states, so that a run's score doesn't depend on other runs."""
        needed = np.concatenate([test_set.states for test_set in self.test_sets.values()])
        visited = np.concatenate([buffer.states, buffer.next_states])
        return state_coverage(visited, needed.min(0), needed.max(0))
