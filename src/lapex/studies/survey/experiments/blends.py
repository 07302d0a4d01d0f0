"""Whether DDU tells ambiguous digits from unfamiliar ones (Mukhoti et al. 2021)."""

from dataclasses import replace

import numpy as np

from lapex.metrics.classification import auroc
from lapex.studies.survey.experiments.base import ExperimentSetup, Measurements

SHOWN = 200


def blended(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Average adjacent rows of different classes. Each blend gets the first row's label."""
    differ = y[:-1] != y[1:]
    return ((x[:-1] + x[1:]) / 2)[differ], y[:-1][differ]


def run(setup: ExperimentSetup) -> Measurements:
    """Train DDU on clean and blended digits, as the paper does, so that blends are familiar."""
    data = setup.data
    x, y = blended(data["x_train"], data["y_train"])
    both = {"x_train": np.r_[data["x_train"], x], "y_train": np.r_[data["y_train"], y]}
    model = replace(setup, data=both).fit("ddu")
    inputs = {
        "clean": data["x_test"],
        "blended": blended(data["x_test"], data["y_test"])[0],
        "unfamiliar": data["x_unfamiliar"],
    }
    predictions = {name: model.predict(rows) for name, rows in inputs.items()}
    found: Measurements = {f"{name}.images": rows[:4] for name, rows in inputs.items()}
    for part in ("aleatoric", "epistemic"):
        values = {name: getattr(prediction, part) for name, prediction in predictions.items()}
        found |= {f"{name}.{part}": scores[:SHOWN] for name, scores in values.items()}
        found[f"auroc.{part}"] = auroc(values["blended"], values["unfamiliar"])
    return found
