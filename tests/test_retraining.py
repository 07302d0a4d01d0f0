"""Today's code, at a committed run's settings, gives that run's results again.

The runs were made on other processors, so the tolerances allow for their rounding. The last test of
each pair shows that a small change to a formula is outside those tolerances.
"""

import numpy as np
import pytest
from helpers import ROOT

import lapex
from lapex import records
from lapex.datasets import boston
from lapex.networks.heads import GaussianHeads
from lapex.rl.explore import Exploration
from lapex.rl.specs import ExplorationSpec
from lapex.rl.utilities import renyi
from lapex.studies.regression.specs import TrainingSpec
from lapex.support.loops import Loops
from lapex.support.randomness import stream_seed
from lapex.support.runtime import Runtime

RUNS = ROOT / "results/reference/runs/laptop"
BOSTON_TOLERANCE = 0.003
"""The largest relative difference of a mean or a variance, as a median over the test rows."""
CAR_STEPS, CAR_TOLERANCE = 120, 0.0012
"""Positions are stored to about 0.0003. The steps are the warm-up and 20 of the first policy's,
since the route soon magnifies another processor's rounding."""


def boston_difference(method):
    run = records.read(RUNS / f"boston/{method}/seeds_0-9/predictions.npz")
    data, settings = (
        boston.split(),
        dict(TrainingSpec.from_stored(run.header["settings"]).estimator),
    )
    model = lapex.fit(method, data["x_train"], data["y_train"], as_is=True, seed=0, **settings)
    found, stored = model.predict(data["x_test"]), run.group(0)
    parts = ("mean", "aleatoric", "epistemic")
    return max(np.median(np.abs(getattr(found, part) / stored[part] - 1)) for part in parts)


def car_difference(explorer):
    run = records.read(RUNS / f"mountain_car/{explorer}/seed_0/exploration.npz")
    spec = ExplorationSpec.from_stored(run.header["settings"]).changed(
        schedule={"steps": CAR_STEPS}
    )
    exploration = Exploration(spec, Runtime(stream_seed(0, "exploration")))
    exploration.run(Loops())
    return np.abs(exploration.poses[:, :2] - run["positions"][:CAR_STEPS]).max()


@pytest.mark.parametrize("method", ["ensemble", "laplace_subnet"])
def test_a_seed_on_boston_gives_the_committed_predictions(method):
    """Dropout is left out. Its long training without a prior magnifies any rounding."""
    assert boston_difference(method) < BOSTON_TOLERANCE


def test_another_loss_would_be_noticed(monkeypatch):
    original = GaussianHeads.__init__
    monkeypatch.setattr(
        GaussianHeads, "__init__", lambda self, limits, beta: original(self, limits, beta + 0.02)
    )
    assert boston_difference("map") > BOSTON_TOLERANCE


@pytest.mark.parametrize("explorer", ["ensemble-renyi", "laplace_last_mc-entropy"])
def test_the_start_of_an_exploration_takes_the_committed_route(explorer):
    assert car_difference(explorer) < CAR_TOLERANCE


def test_another_utility_would_be_noticed(monkeypatch):
    original = renyi.divergence
    monkeypatch.setattr(renyi, "divergence", lambda *moments: original(*moments).square())
    assert car_difference("ensemble-renyi") > CAR_TOLERANCE
