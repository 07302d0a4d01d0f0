"""Table B.1: how well a method's own model ranks its errors while it solves a task."""

import numpy as np
import torch

from lapex.exploration.episodes import Episode
from lapex.exploration.evaluate import Evaluation
from lapex.metrics.sparsification import ause, ause_sum, sparsification_curves

CURVE_POINTS = 200


class Calibration(Evaluation):
    def note(self, task: str, episode: Episode) -> None:
        """Keep each step's mean absolute error and mean total variance, both standardised."""
        model = self.planner.model
        states, actions, next_states = (
            torch.tensor(array, device=model.runtime.device) for array in episode[:3]
        )
        predictive = model.predict(states, actions)
        errors = (predictive.mean - model.change(states, next_states)).abs().mean(1)
        variances = (predictive.aleatoric + predictive.epistemic).mean(1)
        self.notes.setdefault(f"errors_{task}", []).extend(errors.tolist())
        self.notes.setdefault(f"variances_{task}", []).extend(variances.tolist())

    def results(self) -> tuple[dict[str, float], dict[str, np.ndarray]]:
        scores, arrays = {}, {}
        for task in self.tasks:
            errors, variances = (
                np.array(self.notes[f"{n}_{task}"]) for n in ("errors", "variances")
            )
            scores[f"{task}_ause_sum"] = ause_sum(errors, variances)
            scores[f"{task}_ause"] = ause(errors, variances)
            kept = np.linspace(0, len(errors) - 1, CURVE_POINTS).round().astype(int)
            curves = np.array(sparsification_curves(errors, variances), np.float32)
            arrays[f"curves_{task}"] = curves[:, kept]
        return scores, arrays
