"""Tunes one method on the validation rows of one problem and seed, and scores it on test rows."""

import math
import warnings
from contextlib import suppress
from statistics import NormalDist, median
from typing import Any, NamedTuple

import numpy as np

from lapex.api.fitting import fit
from lapex.api.predictions import ClassPrediction
from lapex.datasets.digits import SHIFTS
from lapex.estimators.settings import EstimatorSettings
from lapex.metrics import regression
from lapex.metrics.classification import auroc, class_scores, entropies, reliability
from lapex.records import Arrays, grouped
from lapex.studies.survey import baselines
from lapex.studies.survey.settings import SHARED_PRIOR, UNTUNED, trained_method
from lapex.studies.survey.specs import EntrySpec
from lapex.studies.survey.tuning import search
from lapex.support.errors import Diverged, LapexError
from lapex.support.stopwatch import Stopwatch, typical_seconds

TIMED_ROWS = 250
HALF_WIDTH = NormalDist().inv_cdf(0.975)
"""Half the width of a 95% interval, in standard deviations."""


class Result(NamedTuple):
    scores: dict[str, float]
    arrays: Arrays
    chosen: int
    """The index of the candidate settings that were chosen."""


def fitted(method: str, data: Arrays, seed: int, settings: EstimatorSettings) -> Any:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # tables show poor mixing
        if method in UNTUNED:
            return baselines.fit_baseline(method, data, seed, settings.classifies)
        x, y = data["x_train"], data["y_train"]
        model = fit(trained_method(method), x, y, seed=seed, as_is=True, **dict(settings))
    return baselines.temperature_scaling(model, data) if method == "temperature_scaling" else model


def _scores(prediction: Any, y: np.ndarray, rows: Any = slice(None)) -> dict[str, float]:
    if isinstance(prediction, ClassPrediction):
        return class_scores(y, prediction.probabilities)
    variance = prediction.aleatoric + prediction.epistemic
    width = 2 * HALF_WIDTH * float(np.sqrt(variance[rows]).mean())
    return regression.all_scores(y[rows], prediction.mean[rows], variance[rows]) | {"width": width}


def _score_regressor(model: Any, data: Arrays) -> tuple[dict[str, float], Arrays]:
    test, y = model.predict(data["x_test"]), data["y_test"]
    scores, arrays = _scores(test, y), {}
    if "x_grid" in data:
        for suffix, rows in (("in", data["in_distribution"]), ("out", ~data["in_distribution"])):
            scores |= {f"{name}_{suffix}": value for name, value in _scores(test, y, rows).items()}
        arrays = _band(model, data)
    return scores, arrays


def score_classifier(model: Any, data: Arrays) -> tuple[dict[str, float], Arrays]:
    test, unfamiliar = model.predict(data["x_test"]), model.predict(data["x_unfamiliar"])
    y = data["y_test"]
    scores = _scores(test, y)
    scores["auroc"] = auroc(entropies(test.probabilities), entropies(unfamiliar.probabilities))
    scores["auroc_epistemic"] = auroc(test.epistemic, unfamiliar.epistemic)
    for suffix, prediction in (("in", test), ("out", unfamiliar)):
        scores[f"aleatoric_{suffix}"] = prediction.aleatoric.mean()
        scores[f"epistemic_{suffix}"] = prediction.epistemic.mean()
    arrays = {"reliability": reliability(y, test.probabilities)}
    for shift in SHIFTS:
        by_level = [_scores(model.predict(x), y) for x in data[f"x_{shift}"]]
        for metric in ("accuracy", "nll", "ece", "brier"):
            arrays[f"{shift}.{metric}"] = np.array([level[metric] for level in [scores, *by_level]])
            scores[f"{metric}_{shift}"] = float(np.mean([level[metric] for level in by_level]))
    return scores, arrays


def _band(model: Any, data: Arrays) -> Arrays:
    return vars(model.predict(data["x_grid"])) | {"x": data["x_grid"][:, 0]}


def tune_and_test(spec: EntrySpec, problem: str, data: Arrays, seed: int) -> Result:
    """Search the candidates for the lowest validation NLL, and score that one on the test rows.

    Candidates that diverge are skipped. If they all do, this raises `Diverged`.
    """
    method, candidates, shared_prior = spec.method, spec.candidates[problem], spec.shared_prior
    models: dict[int, Any] = {}
    seconds = []

    def validation_loss(index: int) -> float:
        if (settings := candidates[index]) is None:
            return math.inf
        try:
            with (watch := Stopwatch()).running():
                model = fitted(method, data, seed, settings)
                if spec.calibrated:
                    model.calibrate(data["x_validation"], data["y_validation"])
            models[index] = model
        except Diverged:
            return math.inf
        except LapexError:
            if spec.held_back <= index < len(candidates) - spec.held_back:
                raise
            return math.inf  # the method can't work with so extreme a value
        seconds.append(watch.seconds)
        return _scores(models[index].predict(data["x_validation"]), data["y_validation"])["nll"]

    chosen = search(validation_loss, len(candidates), spec.held_back)
    if chosen not in models:
        raise Diverged("Training diverged with every candidate setting.")
    model = models[chosen]
    scores, arrays = (score_classifier if "x_unfamiliar" in data else _score_regressor)(model, data)
    timed = np.resize(data["x_test"], (TIMED_ROWS, data["x_test"].shape[1]))
    scores["fit_seconds"], scores["fits"] = median(seconds), len(models)
    scores["predict_ms"] = 1e3 * typical_seconds(lambda: model.predict(timed))
    if shared_prior and "x_grid" in data:
        reusable = {} if spec.calibrated else models
        same = next((models[i] for i in reusable if candidates[i] == shared_prior), None)
        with suppress(Diverged):  # the tuned fit still counts
            shared = same or fitted(method, data, seed, shared_prior)
            arrays |= grouped(SHARED_PRIOR, _band(shared, data))
    return Result(scores | model.diagnostics, arrays, chosen)


def map_uncertainty(spec: EntrySpec, problem: str, data: Arrays, seed: int) -> Result:
    """Predict on a grid around the two moons, using the middle candidate without tuning."""
    middle, grid = len(spec.candidates[problem]) // 2, data["x_grid"]
    settings = spec.candidates[problem][middle]
    assert settings is not None  # only the candidates that are held back can be out of range
    prediction = fitted(spec.method, data, seed, settings).predict(grid.reshape(-1, 2))
    maps = {"probability": prediction.probabilities[:, 1], "epistemic": prediction.epistemic}
    arrays = {name: values.reshape(grid.shape[:2]) for name, values in maps.items()}
    arrays |= {"corners": grid[[0, -1], [0, -1]], "x": data["x_train"], "y": data["y_train"]}
    return Result({}, arrays, middle)
