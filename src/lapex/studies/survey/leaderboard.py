"""Tunes one method on the validation rows of one problem and seed, and scores it on test rows."""

import warnings
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from lapex import api
from lapex.datasets.digits import SHIFTS
from lapex.errors import Diverged
from lapex.metrics import regression
from lapex.metrics.classification import auroc, class_scores, entropies, reliability
from lapex.records import Arrays
from lapex.stopwatch import Stopwatch, typical_seconds

TIMED_ROWS = 250


class Result(NamedTuple):
    scores: dict[str, float]
    arrays: Arrays
    chosen: int
    """The index of the candidate settings that were chosen."""


def fitted(method: str, data: Arrays, seed: int, settings: dict[str, Any]) -> api.Model:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # tables show poor mixing
        return api.fit(method, data["x_train"], data["y_train"], seed=seed, **settings)


def _scores(prediction: Any, y: np.ndarray, rows: Any = slice(None)) -> dict[str, float]:
    if isinstance(prediction, api.ClassPrediction):
        return class_scores(y, prediction.probabilities)
    variance = prediction.aleatoric + prediction.epistemic
    return regression.all_scores(y[rows], prediction.mean[rows], variance[rows])


def _test_regressor(model: api.Model, data: Arrays) -> tuple[dict[str, float], Arrays]:
    test, y = model.predict(data["x_test"]), data["y_test"]
    scores, arrays = _scores(test, y), {}
    if "x_grid" in data:
        for suffix, rows in (("in", data["in_distribution"]), ("out", ~data["in_distribution"])):
            scores[f"nll_{suffix}"] = _scores(test, y, rows)["nll"]
        arrays = vars(model.predict(data["x_grid"])) | {"x": data["x_grid"][:, 0]}
    return scores, arrays


def _test_classifier(model: api.Model, data: Arrays) -> tuple[dict[str, float], Arrays]:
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
        for metric in ("accuracy", "nll", "ece"):
            arrays[f"{shift}.{metric}"] = np.array([level[metric] for level in [scores, *by_level]])
            scores[f"{metric}_{shift}"] = float(np.mean([level[metric] for level in by_level]))
    return scores, arrays


def tune_and_test(method: str, data: Arrays, seed: int, candidates: list[dict[str, Any]]) -> Result:
    """Fit each candidate, and score the one with the lowest validation NLL on the test rows.

    Candidates that diverge are skipped. If they all do, this raises `Diverged`.
    """
    finished: dict[int, tuple[float, api.Model]] = {}
    seconds = []
    for index, settings in enumerate(candidates):
        try:
            with (watch := Stopwatch()).running():
                model = fitted(method, data, seed, settings)
        except Diverged:
            continue
        loss = _scores(model.predict(data["x_validation"]), data["y_validation"])["nll"]
        finished[index] = loss, model
        seconds.append(watch.seconds)
    if not finished:
        raise Diverged("Training diverged with every candidate setting.")
    chosen = min(finished, key=lambda index: finished[index][0])
    model = finished[chosen][1]
    scores, arrays = (_test_classifier if "x_unfamiliar" in data else _test_regressor)(model, data)
    timed = np.resize(data["x_test"], (TIMED_ROWS, data["x_test"].shape[1]))
    scores["fit_seconds"] = median(seconds)
    scores["predict_ms"] = 1e3 * typical_seconds(lambda: model.predict(timed))
    return Result(scores | model.diagnostics, arrays, chosen)


def map_uncertainty(
    method: str, data: Arrays, seed: int, candidates: list[dict[str, Any]]
) -> Result:
    """Predict on a grid around the two moons, using the middle candidate without tuning."""
    middle, grid = len(candidates) // 2, data["x_grid"]
    prediction = fitted(method, data, seed, candidates[middle]).predict(grid.reshape(-1, 2))
    maps = {"probability": prediction.probabilities[:, 1], "epistemic": prediction.epistemic}
    arrays = {name: values.reshape(grid.shape[:2]) for name, values in maps.items()}
    arrays |= {"corners": grid[[0, -1], [0, -1]], "x": data["x_train"], "y": data["y_train"]}
    return Result({}, arrays, middle)
