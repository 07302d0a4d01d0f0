"""Fits a method to a user's table: on each split, or on all the rows."""

import time
import warnings
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from lapex.api import Model, fit
from lapex.datasets import splits
from lapex.errors import LapexError
from lapex.pipeline.job import Job, log
from lapex.pipeline.seeds import for_each_seed
from lapex.records import Arrays
from lapex.user_data.user_table import classes_of


def _fit(job: Job, x: pd.DataFrame, y: pd.DataFrame, seed: int) -> Model:
    method, settings = job.settings["method"], job.settings["estimator"]
    target = y.iloc[:, 0] if y.shape[1] == 1 else y
    return fit(method, x, target, seed=seed, fill_gaps=True, **settings)


def predict(model: Model, x: pd.DataFrame) -> Arrays:
    """Predict arrays of shape (rows, targets). A classifier's probabilities are (rows, classes)."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # unseen categories
        prediction = asdict(model.predict(x))
    return {key: v.reshape(len(x), -1) for key, v in prediction.items() if key != "classes"}


def cross_validate(job: Job, x: pd.DataFrame, y: pd.DataFrame) -> tuple[Arrays, dict[str, Any]]:
    """Returns the predictions for each split's test rows, and the fields of their header."""
    if gaps := job.settings["gaps"]:
        rows = [splits.gap_split(x[name].to_numpy(float)) for name in gaps]
    else:
        rows = splits.standard_splits(len(x), max(job.seeds) + 1)
    diagnostics, classes = {}, classes_of(y)
    truth = y.iloc[:, 0].cat.codes.to_numpy()[:, None] if classes else y.to_numpy()

    def one_split(seed: int) -> Arrays:
        (train, test), started = rows[seed], time.perf_counter()
        # The scores will show a poor fit, so there is no need to warn of one.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            model = _fit(job, x.iloc[train], y.iloc[train], seed)
        fitted, prediction = time.perf_counter(), predict(model, x.iloc[test])
        seconds = np.array([fitted - started, time.perf_counter() - fitted])
        diagnostics[seed] = model.diagnostics
        known = {"rows": y.index.to_numpy()[test], "y_test": truth[test], "seconds": seconds}
        return known | prediction

    arrays, diverged = for_each_seed(job, one_split)
    table = {"targets": list(y), "classes": classes, "shape": x.shape}
    return arrays, {"diverged": diverged, "diagnostics": diagnostics} | table


def fit_all_rows(job: Job, x: pd.DataFrame, y: pd.DataFrame) -> Model:
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        model = _fit(job, x, y, seed=0)
    for warning in caught:
        log.warning("On all the rows, %s", warning.message)
    return model


def check_same_predictions(method: str, fitted: Model, loaded: Model, x: pd.DataFrame) -> None:
    """Raise an error if the loaded model predicts differently, as a faulty plug-in's can."""
    before, after = predict(fitted, x), predict(loaded, x)
    if not all(np.allclose(before[key], after[key], rtol=1e-3, atol=0) for key in before):
        raise LapexError(
            f"{method} predicts differently once saved and loaded. List all that its `fit` learns "
            "in the class's `saved`."
        )
