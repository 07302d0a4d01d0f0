"""The survey's baselines. Each function fits one, and returns what the leaderboard can score."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler

from lapex.api.fitting import fit
from lapex.api.predictions import ClassPrediction, Prediction
from lapex.estimators.baselines.base import fit_temperature, log_frequencies
from lapex.estimators.baselines.gaussian_process import GaussianProcess
from lapex.metrics.classification import entropies
from lapex.records import Arrays


@dataclass
class Fitted:
    predict: Callable[[np.ndarray], Any]
    diagnostics: dict[str, float] = field(default_factory=dict)


def _one_hot(labels: np.ndarray) -> np.ndarray:
    return np.eye(labels.max() + 1)[labels]


def from_logits(logits: np.ndarray) -> ClassPrediction:
    probabilities, (rows, classes) = softmax(logits, axis=1), logits.shape
    parts = entropies(probabilities), np.zeros(rows)
    return ClassPrediction(probabilities, *parts, np.arange(classes))


def constant(data: Arrays, seed: int, settings: dict[str, Any]) -> Fitted:
    """The training labels' frequencies, or a Gaussian with the targets' mean and variance."""
    y = data["y_train"]
    if settings["task"] == "classification":
        logits = log_frequencies(_one_hot(y))
        return Fitted(lambda x: from_logits(np.tile(logits, (len(x), 1))))
    return Fitted(lambda x: Prediction(*np.outer([y.mean(), y.var(), 0], np.ones(len(x)))))


def gaussian_process(data: Arrays, seed: int, settings: dict[str, Any]) -> Fitted:
    """The Gaussian process of `compare`, which cross-validates its noise on the training rows."""
    x, y = data["x_train"], data["y_train"]
    scaler, folds = StandardScaler().fit(x), [*KFold(5, shuffle=True, random_state=seed).split(x)]
    targets = ((y - y.mean()) / y.std())[:, None]
    process = GaussianProcess(False, seed).fit(scaler.transform(x), targets, folds)

    def predict(rows: np.ndarray) -> Prediction:
        mean, aleatoric, epistemic = process.moments(scaler.transform(rows))
        return Prediction(mean * y.std() + y.mean(), aleatoric * y.var(), epistemic * y.var())

    return Fitted(predict)


def with_temperature(logits_of: Callable[[np.ndarray], np.ndarray], data: Arrays) -> Fitted:
    """Divide a classifier's logits by the temperature that suits the validation rows."""
    logits, labels = logits_of(data["x_validation"]), data["y_validation"]
    temperature = fit_temperature(logits, np.eye(logits.shape[1])[labels])
    return Fitted(lambda x: from_logits(logits_of(x) / temperature))


def temperature_scaling(data: Arrays, seed: int, settings: dict[str, Any]) -> Fitted:
    model = fit("map", data["x_train"], data["y_train"], seed=seed, **settings)
    smallest = np.finfo(np.float32).tiny
    return with_temperature(lambda x: np.log(model.predict(x).probabilities + smallest), data)
