"""Fits one of lapex's methods to a user's table."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lapex import records
from lapex.api.loading import load
from lapex.api.model import Model
from lapex.pipeline.job import Job, log
from lapex.records import Arrays, Record
from lapex.studies.own_table import shared_training
from lapex.studies.own_table.cross_validation import surviving_failure
from lapex.studies.own_table.specs import NetworkSpec
from lapex.support.errors import Diverged, LapexError, Overflow
from lapex.user_data.user_table import UserTable

CHECKED_ROWS = 100


@dataclass
class FittedNetwork:
    model: Model
    earlier_seconds: float = 0
    warning: str | None = None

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


def fit_network(
    spec: NetworkSpec, table: UserTable, seed: int, trainings: Sequence[str] = ()
) -> FittedNetwork:
    """`trainings` has the path of the shared trainings, if the method can take one over."""
    fitting = shared_training.start_fitting(spec, table, seed)
    if trained := records.read(trainings[0]).group(seed) if trainings else {}:
        shared_training.take_over(fitting.estimator, trained)
    warning = fitting.run()
    return FittedNetwork(fitting.model, float(trained.get("seconds", 0)), warning)


def save_model(
    job: Job[NetworkSpec], table: UserTable, trainings: Sequence[str], path: str
) -> None:
    """Fit on all the rows. If that fails, the file holds the reason, which `lapex.load` gives."""
    method, sample = job.spec.method, table.features[:CHECKED_ROWS]
    try:
        with surviving_failure():
            fitted = fit_network(job.spec, table, 0, trainings)
            fitted.model.save(path)
            _check_same_predictions(fitted, FittedNetwork(load(path)), sample)
    except Diverged as error:
        log.warning("%s failed on all the rows, so it has no model. %s", method, error)
        records.write(path, Record(records.FAILURE, {"method": method, "reason": str(error)}))
    else:
        if fitted.warning:
            log.warning("On all the rows, %s %s", method, fitted.warning)


def _check_same_predictions(fitted: FittedNetwork, loaded: FittedNetwork, x: pd.DataFrame) -> None:
    """Raise an error if the loaded model predicts differently, as a faulty plug-in's can."""
    before, after = fitted.predict(x), loaded.predict(x)
    if not all(np.allclose(before[key], after[key], rtol=1e-3, atol=0) for key in before):
        raise LapexError(
            "It predicts differently once saved and loaded. List all that its `fit` learns in the "
            "class's `saved`."
        )
