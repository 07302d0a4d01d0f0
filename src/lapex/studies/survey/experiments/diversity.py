"""How alike networks are along one training run, and across runs (Fort et al. 2019)."""

from torch.nn.functional import normalize

from lapex.networks.descent import cycles
from lapex.studies.survey.experiments.base import ExperimentSetup, Measurements

RUNS, CHECKPOINTS = 3, 8


def run(setup: ExperimentSetup) -> Measurements:
    ensemble, energy = setup.untrained(RUNS)
    steps = ensemble.settings.steps_for(energy.rows)
    visited = cycles(energy, ensemble.network.weights, steps, CHECKPOINTS, lambda _: 1.0)
    weights = visited.transpose(0, 1).flatten(0, 1)  # run by run
    labels = ensemble.network.with_weights(weights)(setup.x_test).argmax(2)
    return {
        "runs": RUNS,
        "cosine": normalize(weights) @ normalize(weights).T,
        "disagreement": 100 * (labels[:, None] != labels).float().mean(2),
    }
