"""Calibration against the architecture and its size (Minderer et al. 2021).

Each network is scored as it was trained, with last-layer Laplace, and with temperature scaling. The
last two are fitted to the same validation rows.
"""

from itertools import product

import numpy as np
import torch
from torch import nn

from lapex.api.model import Model
from lapex.api.wrapping import from_torch
from lapex.estimators.settings import EstimatorSettings
from lapex.records import Arrays
from lapex.studies.survey.baselines import Fitted, from_logits, with_temperature
from lapex.studies.survey.experiments.base import ExperimentSetup, Measurements
from lapex.studies.survey.experiments.image_networks import ARCHITECTURES
from lapex.studies.survey.leaderboard import score_classifier
from lapex.support.errors import Diverged
from lapex.support.randomness import stream_seed

METRICS = ("accuracy", "nll", "ece")
SHIFTS = ("", "_rotation", "_noise")


def train(network: nn.Module, data: Arrays, settings: EstimatorSettings) -> None:
    """A plain torch loop, as a user's would be, with the survey's steps, rate and prior."""
    x, y = torch.tensor(data["x_train"]), torch.tensor(data["y_train"]).long()
    steps, decay = settings.steps_for(len(x)), settings.prior_counted_for(len(x)) / len(x)
    adam = torch.optim.Adam(
        network.parameters(), settings.learning_rate, weight_decay=decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(adam, steps)
    for rows in torch.randint(len(x), (steps, settings.batch_for(len(x)))):
        adam.zero_grad()
        nn.functional.cross_entropy(network(x[rows]), y[rows]).backward()
        adam.step()
        schedule.step()
    if not all(weights.isfinite().all() for weights in network.parameters()):
        raise Diverged("The network's weights aren't finite.")
    network.eval()


def predictors(network: nn.Module, data: Arrays, seed: int) -> dict[str, Fitted | Model]:
    def logits_of(x: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            return network(torch.tensor(x).float()).double().numpy()

    laplace = from_torch(
        network,
        data["x_train"],
        data["y_train"],
        validation=(data["x_validation"], data["y_validation"]),
        method="laplace_last",
        task="classification",
        seed=seed,
    )
    return {
        "map": Fitted(lambda x: from_logits(logits_of(x))),
        "laplace_last": laplace,
        "temperature_scaling": with_temperature(logits_of, data),
    }


def run(setup: ExperimentSetup) -> Measurements:
    """The arrays are named `<architecture>.<method>.<metric>`, and have a value for each size."""
    found: Measurements = {}
    data, settings = setup.data, setup.settings
    networks = [(name, build, w) for name, (build, widths) in ARCHITECTURES.items() for w in widths]
    for name, build, width in networks:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(stream_seed(setup.seed, "experiment"))
            network = build(width, int(data["y_train"].max()) + 1)
            train(network, data, settings)
        found.setdefault(f"{name}.weights", []).append(sum(p.numel() for p in network.parameters()))
        for method, model in predictors(network, data, setup.seed).items():
            scores = score_classifier(model, data)[0]
            for metric in ("auroc", *map("".join, product(METRICS, SHIFTS))):
                found.setdefault(f"{name}.{method}.{metric}", []).append(scores[metric])
    return found
