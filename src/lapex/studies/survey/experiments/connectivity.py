"""The loss along three paths between two minima (Garipov et al. 2018)."""

from collections.abc import Callable

import torch
from torch import Tensor

from lapex.networks.descent import backpropagate, minimising
from lapex.studies.survey.experiments.base import ExperimentSetup, Measurements
from lapex.support.loops import Loops

POINTS, DRAWS_PER_STEP = 21, 2


def line(t: Tensor, start: Tensor, bend: Tensor, end: Tensor) -> Tensor:
    return (1 - t) * start + t * end


def chain(t: Tensor, start: Tensor, bend: Tensor, end: Tensor) -> Tensor:
    return 2 * torch.where(t < 0.5, t * bend + (0.5 - t) * start, (t - 0.5) * end + (1 - t) * bend)


def bezier(t: Tensor, start: Tensor, bend: Tensor, end: Tensor) -> Tensor:
    return (1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end


PATHS: dict[str, Callable[..., Tensor]] = {"line": line, "chain": chain, "bezier": bezier}


def run(setup: ExperimentSetup) -> Measurements:
    ensemble, energy = setup.untrained(2)
    ensemble.fit(energy.x, energy.y, Loops())
    start, end = ensemble.network.weights
    found: Measurements = {"t": torch.linspace(0, 1, POINTS)}
    for name, path in PATHS.items():
        bend = (start + end) / 2
        steps = 0 if path is line else ensemble.settings.steps_for(energy.rows)
        for _ in minimising(energy, [bend], steps):  # the mean energy along the path
            weights = path(energy.runtime.uniform(DRAWS_PER_STEP, 1), start, bend, end)
            backpropagate(energy, weights, energy.prior_energy(weights).mean())
        along = ensemble.network.with_weights(path(found["t"][:, None], start, bend, end))
        found[f"loss.{name}"] = ensemble.heads.loss(along(energy.x), energy.y).mean(1)
        tests = along(setup.x_test).softmax(2)
        found[f"accuracy.{name}"] = [setup.scores(test)["accuracy"] for test in tests]
    return found
