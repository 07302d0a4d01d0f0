"""How much each extra member helps, for separate trainings and for samples from one training."""

import torch

from lapex.studies.survey.experiments.base import ExperimentSetup, Measurements
from lapex.support.loops import Loops
from lapex.support.registry import METHODS

MEMBERS = 10
COMPARED = ("ensemble", "dropout", "swag", "fge")


def run(setup: ExperimentSetup) -> Measurements:
    ensemble, energy = setup.untrained(MEMBERS, samples=MEMBERS)
    found: Measurements = {"sizes": range(1, MEMBERS + 1)}
    for method in COMPARED:
        shape = energy.x.shape[1], ensemble.outputs
        estimator = METHODS[method].load()(*shape, ensemble.settings, ensemble.runtime)
        estimator.fit(energy.x, energy.y, Loops())
        members = estimator.predict(setup.x_test).means
        # Average over the rotations of the members, so that their order matters less.
        by_size = [
            [setup.scores(members.roll(first, 0)[:size].mean(0)) for first in range(MEMBERS)]
            for size in found["sizes"]
        ]
        for metric in ("accuracy", "nll"):
            values = torch.tensor([[scores[metric] for scores in turns] for turns in by_size])
            found[f"{metric}.{method}"] = values.mean(1)
    return found
