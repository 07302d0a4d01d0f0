"""Table B.1: how well a model's uncertainty ranks its errors on the transitions of a task."""

import numpy as np
import torch

from lapex.metrics.sparsification import ause, ause_sum, sparsification_curves
from lapex.rl.buffer import Buffer
from lapex.rl.dynamics import Dynamics
from lapex.rl.environments.factory import make_environment
from lapex.rl.episodes import Episode
from lapex.rl.evaluate import Evaluation, Results
from lapex.rl.specs import HeldOutSpec
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime

CURVE_POINTS = 200


def errors_and_variances(model: Dynamics, *transitions: np.ndarray) -> np.ndarray:
    """Each transition's mean absolute error and mean total variance, standardised: (2, rows)."""
    device = model.runtime.device
    states, actions, next_states = (torch.tensor(array, device=device) for array in transitions)
    predictive = model.predict(states, actions)
    errors = (predictive.mean - model.change(states, next_states)).abs().mean(1)
    variances = (predictive.aleatoric + predictive.epistemic).mean(1)
    return torch.stack([errors, variances]).double().cpu().numpy()


def sparsification(by_task: dict[str, np.ndarray]) -> Results:
    """Each task's AUSE and curves, from its errors and variances."""
    scores, arrays = {}, {}
    for task, (errors, variances) in by_task.items():
        scores[f"{task}_ause_sum"] = ause_sum(errors, variances)
        scores[f"{task}_ause"] = ause(errors, variances)
        kept = np.linspace(0, len(errors) - 1, CURVE_POINTS).round().astype(int)
        curves = np.array(sparsification_curves(errors, variances), np.float32)
        arrays[f"curves_{task}"] = curves[:, kept]
    return scores, arrays


class Calibration(Evaluation):
    """Scores the model as the thesis does, on episodes of a policy learned inside the model."""

    def note(self, task: str, episode: Episode) -> None:
        pairs = errors_and_variances(self.planner.model, *episode[:3])
        self.notes.setdefault(f"pairs_{task}", []).extend(pairs.T.tolist())
        self.notes.setdefault(f"returns_{task}", []).append(float(episode.rewards.sum()))

    def results(self) -> Results:
        """Return the AUSE, and also the returns, which show whether the policies did the tasks."""
        notes = self.notes
        scores, arrays = sparsification({t: np.array(notes[f"pairs_{t}"]).T for t in self.tasks})
        return scores | {t: float(np.mean(notes[f"returns_{t}"])) for t in self.tasks}, arrays


class TestSetCalibration:
    """Scores the model on the task planner's transitions, so it needs no policy."""

    saved = ("runtime", "model")

    def __init__(
        self,
        spec: HeldOutSpec,
        buffer: Buffer,
        runtime: Runtime,
        test_sets: dict[str, Buffer],
    ) -> None:
        self.buffer, self.runtime = buffer, runtime
        self.test_sets = {task: test_sets[task] for task in spec.tasks}
        environment = make_environment(spec, runtime.seed)
        self.model = Dynamics(spec.method, environment, spec.model, runtime)

    def run(self, loops: Loops) -> None:
        self.model.fit(self.buffer, loops)

    def results(self) -> Results:
        by_task = {
            task: errors_and_variances(self.model, *test_set.arrays().values())
            for task, test_set in self.test_sets.items()
        }
        return sparsification(by_task)
