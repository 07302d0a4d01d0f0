"""Gives the leaderboard the predictions of `compare`'s baselines, and of temperature scaling."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler

from lapex.api.model import Model
from lapex.api.predictions import ClassPrediction, Prediction
from lapex.estimators.baselines.base import fit_temperature
from lapex.metrics.classification import entropies
from lapex.records import Arrays
from lapex.support.registry import TABLE_BASELINES

FOLDS = 5


@dataclass
class Fitted:
    predict: Callable[[np.ndarray], Any]
    diagnostics: dict[str, float] = field(default_factory=dict)


def from_probabilities(probabilities: np.ndarray) -> ClassPrediction:
    rows, classes = probabilities.shape
    parts = entropies(probabilities), np.zeros(rows)
    return ClassPrediction(probabilities, *parts, np.arange(classes))


def from_logits(logits: np.ndarray) -> ClassPrediction:
    return from_probabilities(softmax(logits, axis=1))


def fit_baseline(name: str, data: Arrays, seed: int, classifies: bool) -> Fitted:
    """A baseline from the registry, which cross-validates its uncertainty on the training rows."""
    x, y = data["x_train"], data["y_train"]
    scaler = StandardScaler().fit(x)
    folds = [*KFold(FOLDS, shuffle=True, random_state=seed).split(x)]
    targets = np.eye(y.max() + 1)[y] if classifies else ((y - y.mean()) / y.std())[:, None]
    model = TABLE_BASELINES[name].load()(classifies, seed).fit(scaler.transform(x), targets, folds)

    def predict(rows: np.ndarray) -> Prediction | ClassPrediction:
        if classifies:
            return from_probabilities(model.probabilities(scaler.transform(rows)))
        mean, aleatoric, epistemic = model.moments(scaler.transform(rows))
        return Prediction(mean * y.std() + y.mean(), aleatoric * y.var(), epistemic * y.var())

    return Fitted(predict)


def with_temperature(logits_of: Callable[[np.ndarray], np.ndarray], data: Arrays) -> Fitted:
    """Divide a classifier's logits by the temperature that suits the validation rows."""
    logits, labels = logits_of(data["x_validation"]), data["y_validation"]
    temperature = fit_temperature(logits, np.eye(logits.shape[1])[labels])
    return Fitted(lambda x: from_logits(logits_of(x) / temperature))


def temperature_scaling(model: Model, data: Arrays) -> Fitted:
    smallest = np.finfo(np.float32).tiny
    return with_temperature(lambda x: np.log(model.predict(x).probabilities + smallest), data)
