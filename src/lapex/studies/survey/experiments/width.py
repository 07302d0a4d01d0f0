"""Calibration as a network widens, with true and with corrupted labels (Wilson and Izmailov)."""

from dataclasses import replace

import numpy as np

from lapex.studies.survey.experiments.base import ExperimentSetup, Measurements
from lapex.support.loops import Loops
from lapex.support.randomness import stream_seed

WIDTHS, MEMBERS, CORRUPTED_SHARE = (4, 8, 16, 32, 64, 128), 3, 0.2


def corrupted(labels: np.ndarray, seed: int) -> np.ndarray:
    """The labels, with a share of them changed to another class at random."""
    random, classes = np.random.default_rng(stream_seed(seed, "corruption")), labels.max() + 1
    is_changed = random.random(len(labels)) < CORRUPTED_SHARE
    return (labels + is_changed * random.integers(1, classes, len(labels))) % classes


def run(setup: ExperimentSetup) -> Measurements:
    found: Measurements = {"widths": WIDTHS}
    labels, depth = setup.data["y_train"], len(setup.settings.hidden)
    for name, y in (("true", labels), ("corrupted", corrupted(labels, setup.seed))):
        relabelled = replace(setup, data=setup.data | {"y_train": y})
        for width in WIDTHS:
            ensemble, energy = relabelled.untrained(MEMBERS, hidden=[width] * depth)
            ensemble.fit(energy.x, energy.y, Loops())
            members = ensemble.predict(setup.x_test).means
            for method, probabilities in (("map", members[0]), ("ensemble", members.mean(0))):
                for metric, value in setup.scores(probabilities).items():
                    found.setdefault(f"{name}.{metric}.{method}", []).append(value)
    return found
