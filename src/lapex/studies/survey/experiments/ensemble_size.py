"""What each further member gains, if it is a new training or a draw around the same one."""

from typing import Any

import torch

from lapex.loops import Loops
from lapex.registry import METHODS
from lapex.studies.survey.experiments.base import Bench

MOST = 10
CONTENDERS = ("ensemble", "dropout", "swag", "fge")


def run(bench: Bench) -> dict[str, Any]:
    ensemble, energy = bench.untrained(MOST, samples=MOST)
    found: dict[str, Any] = {"sizes": range(1, MOST + 1)}
    for method in CONTENDERS:
        shape = energy.x.shape[1], ensemble.outputs
        estimator = METHODS[method].load()(*shape, ensemble.settings, ensemble.runtime)
        estimator.fit(energy.x, energy.y, Loops())
        members = estimator.predict(bench.x_test).means
        # Every member takes a turn at being the first.
        by_size = [
            [bench.scores(members.roll(first, 0)[:size].mean(0)) for first in range(MOST)]
            for size in found["sizes"]
        ]
        for metric in ("accuracy", "nll"):
            values = torch.tensor([[scores[metric] for scores in turns] for turns in by_size])
            found[f"{metric}.{method}"] = values.mean(1)
    return found
