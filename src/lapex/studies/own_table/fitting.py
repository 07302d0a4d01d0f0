"""Fits one of lapex's methods to a user's table."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lapex import records
from lapex.api import Model, fit, load
from lapex.errors import Diverged, LapexError, Overflow
from lapex.pipeline.job import Job, log
from lapex.records import Arrays, Record
from lapex.studies.own_table.cross_validation import surviving_failure
from lapex.studies.own_table.splitting import for_inner_folds
from lapex.user_data.awkward_values import AwkwardValues
from lapex.user_data.user_table import UserTable

CHECKED_ROWS = 100


@dataclass
class FittedNetwork:
    model: Model

    @property
    def diagnostics(self) -> dict[str, float]:
        return self.model.diagnostics

    def predict(self, x: pd.DataFrame) -> Arrays:
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # unseen text
                found = vars(self.model.predict(x))
        except Overflow as error:
            raise Overflow(x.index[error.row], "the file") from None
        names = "mean", "probabilities", "aleatoric", "epistemic"
        return {name: found[name].reshape(len(x), -1) for name in names if name in found}


def fit_network(settings: dict[str, Any], table: UserTable, seed: int) -> FittedNetwork:
    y = table.targets.iloc[:, 0] if table.targets.shape[1] == 1 else table.targets
    related = for_inner_folds(table)
    roles = {"groups": related.groups} if related.times is None else {"time": related.times}
    options = {"seed": seed, "fill_gaps": True, "log": table.logged} | roles | settings["estimator"]
    return FittedNetwork(fit(settings["method"], table.features, y, **options))


def save_model(job: Job, table: UserTable, path: str) -> None:
    """Fit on all the rows. If that fails, the file holds the reason, which `lapex.load` gives."""
    method = job.settings["method"]
    try:
        with surviving_failure(), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            warnings.simplefilter(
                "ignore", AwkwardValues
            )  # they were named when the table was read
            fitted = fit_network(job.settings, table, seed=0)
            fitted.model.save(path)
            _check_same_predictions(
                fitted, FittedNetwork(load(path)), table.features[:CHECKED_ROWS]
            )
    except Diverged as error:
        log.warning("%s failed on all the rows, so it has no model. %s", method, error)
        records.write(path, Record(records.FAILURE, {"method": method, "reason": str(error)}))
    for warning in caught:
        log.warning("On all the rows, %s", warning.message)


def _check_same_predictions(fitted: FittedNetwork, loaded: FittedNetwork, x: pd.DataFrame) -> None:
    """Raise an error if the loaded model predicts differently, as a faulty plug-in's can."""
    before, after = fitted.predict(x), loaded.predict(x)
    if not all(np.allclose(before[key], after[key], rtol=1e-3, atol=0) for key in before):
        raise LapexError(
            "It predicts differently once saved and loaded. List all that its `fit` learns in the "
            "class's `saved`."
        )
