"""The data, settings and helpers that every experiment gets."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from lapex.api.model import Model
from lapex.estimators.ensemble import Ensemble
from lapex.estimators.settings import EstimatorSettings
from lapex.metrics.classification import class_scores
from lapex.networks.energy import Energy
from lapex.records import Arrays
from lapex.studies.survey.leaderboard import fitted
from lapex.support.randomness import stream_seed
from lapex.support.runtime import Runtime
from lapex.user_data.arrays import as_classes

Measurements = dict[str, Any]
"""What an experiment found: numbers, lists, arrays or tensors, which are stored as arrays."""


@dataclass(frozen=True)
class ExperimentSetup:
    data: Arrays
    """One seed's split of the digits."""
    seed: int
    settings: EstimatorSettings

    def fit(self, method: str, **changes: Any) -> Model:
        return fitted(method, self.data, self.seed, self.settings.changed(**changes))

    def scores(self, probabilities: Any) -> dict[str, float]:
        return class_scores(self.data["y_test"], torch.as_tensor(probabilities).double().numpy())

    @property
    def x_test(self) -> Tensor:
        return torch.tensor(self.data["x_test"])

    def untrained(self, members: int, **changes: Any) -> tuple[Ensemble, Energy]:
        """An untrained ensemble and its energy on unscaled pixels, to experiment on weights."""
        settings = self.settings.changed(members=members, **changes)
        x, y = torch.tensor(self.data["x_train"]), as_classes(self.data["y_train"])[0]
        runtime = Runtime(stream_seed(self.seed, "experiment"))
        ensemble = Ensemble(x.shape[1], y.shape[1], settings, runtime)
        parts = ensemble.network, ensemble.heads, settings, runtime
        return ensemble, Energy(*parts, x, torch.tensor(y, dtype=x.dtype))
