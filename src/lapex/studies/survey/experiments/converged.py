"""`from_torch` on plain MLPs that have been trained until they fit their rows almost exactly.

The evidence is at its worst there. Each Laplace method is calibrated on held-out rows, and set
beside the simplest use of the same rows: one constant variance, or one temperature.
"""

from collections.abc import Callable

import numpy as np
import torch
from mlxtend.data import autompg_data, boston_housing_data
from sklearn.datasets import load_diabetes, make_friedman1
from torch import Tensor, nn
from torch.nn import functional

from lapex.api.model import Model
from lapex.api.scoring import score
from lapex.api.wrapping import from_torch
from lapex.metrics.classification import auroc, entropies
from lapex.records import Arrays
from lapex.studies.survey.baselines import Fitted, with_temperature
from lapex.studies.survey.experiments.base import ExperimentSetup, Measurements
from lapex.studies.survey.settings import CONVERGED_TEST_SHARE
from lapex.support.randomness import stream_seed

WIDTH, LEARNING_RATE, TRAININGS = 64, 0.003, 2
"""A network takes as many full-batch steps as so many of the survey's trainings have."""
FRIEDMAN_ROWS = 600
METHODS = ("laplace_last", "laplace_subnet", "laplace_full")


def tables(seed: int) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    cars, mileage = autompg_data()
    return {
        "boston": boston_housing_data(),
        "diabetes": load_diabetes(return_X_y=True),
        "auto_mpg": (cars[:, :-1], mileage),  # the last column is the car's name
        "friedman_1": make_friedman1(FRIEDMAN_ROWS, noise=1, random_state=seed),
    }


def trained(
    x: Tensor, y: Tensor, outputs: int, loss: Callable[..., Tensor], steps: int, seed: int
) -> nn.Module:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(stream_seed(seed, "experiment"))
        hidden = nn.Linear(x.shape[1], WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
        network = nn.Sequential(*hidden, nn.Linear(WIDTH, outputs))
    adam = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
    for _ in range(steps):
        adam.zero_grad()
        loss(network(x), y).backward()
        adam.step()
    return network.requires_grad_(False)


def _regression(x: np.ndarray, y: np.ndarray, steps: int, seed: int) -> dict[str, dict[str, float]]:
    """Each method's scores. The columns are standardised by the training rows."""
    order = np.random.default_rng(stream_seed(seed, "rows")).permutation(len(y))
    held = round(CONVERGED_TEST_SHARE * len(y))
    test, validation, training = np.split(order, [held, 2 * held])
    inputs, targets = (
        torch.tensor((values - values[training].mean(0)) / values[training].std(0)).float()
        for values in (x, y[:, None])
    )
    network = trained(inputs[training], targets[training], 1, functional.mse_loss, steps, seed)
    held_out, means = (inputs[validation], targets[validation]), network(inputs)
    variance = (means - targets)[validation].square().mean()
    predictions = {"constant_variance": (means[test], variance)}
    for method in METHODS:
        rows = inputs[training], targets[training]
        model = from_torch(network, *rows, validation=held_out, method=method, seed=seed)
        predictions[method] = model.predict(inputs[test])
    return {method: score(found, targets[test]) for method, found in predictions.items()}


def _classification(data: Arrays, steps: int, seed: int) -> dict[str, dict[str, float]]:
    """Full Laplace is left out, since its Jacobian has over 17,000 columns for each class."""
    x, y = torch.tensor(data["x_train"]), torch.tensor(data["y_train"]).long()
    network = trained(x, y, int(y.max()) + 1, functional.cross_entropy, steps, seed)
    models: dict[str, Fitted | Model] = {
        "temperature_scaling": with_temperature(
            lambda rows: network(torch.tensor(rows).float()).double().numpy(), data
        )
    }
    for method in METHODS[:2]:
        held_out = data["x_validation"], data["y_validation"]
        models[method] = from_torch(
            network, x, y, validation=held_out, method=method, task="classification", seed=seed
        )
    found = {}
    for method, model in models.items():
        test, unfamiliar = (model.predict(data[name]) for name in ("x_test", "x_unfamiliar"))
        separation = auroc(entropies(test.probabilities), entropies(unfamiliar.probabilities))
        found[method] = score(test, data["y_test"]) | {"auroc": separation}
    return found


def run(setup: ExperimentSetup) -> Measurements:
    """The arrays are single numbers, named `<table>.<method>.<metric>`."""
    seed, settings = setup.seed, setup.settings
    steps = settings.steps_for(len(setup.data["x_train"]))
    by_table = {
        name: _regression(x, y, TRAININGS * steps, seed) for name, (x, y) in tables(seed).items()
    }
    by_table["digits"] = _classification(setup.data, steps // TRAININGS, seed)
    return {
        f"{table}.{method}.{metric}": scores[metric]
        for table, by_method in by_table.items()
        for method, scores in by_method.items()
        for metric in ("nll", "coverage", "auroc")
        if metric in scores
    }
