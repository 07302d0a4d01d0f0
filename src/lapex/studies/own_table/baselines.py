"""Fits a baseline to a user's table, with the inputs and the inner folds that a network gets."""

import warnings

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler

from lapex.metrics import log_normal
from lapex.metrics.classification import entropies
from lapex.records import Arrays
from lapex.studies.own_table.splitting import for_inner_folds
from lapex.support.errors import Overflow
from lapex.support.registry import TABLE_BASELINES
from lapex.user_data import encoding, logarithms
from lapex.user_data.user_table import UserTable

FOLDS = 5


class FittedBaseline:
    """With several targets, each gets a model of its own."""

    earlier_seconds = 0.0

    def __init__(self, method: str, table: UserTable, seed: int) -> None:
        self.diagnostics: dict[str, float] = {}
        self.classifies, self.is_logged = bool(table.classes), np.array(table.logged_targets)
        self.rules = encoding.learn(table.features, True, table.logged, table.remedies)
        self.inputs, self.targets = StandardScaler(), StandardScaler()
        x = self.inputs.fit_transform(self._encode(table.features))
        if self.classifies:
            targets = [pd.get_dummies(table.targets).to_numpy(float)]
        else:
            values = logarithms.of_columns(table.targets, self.is_logged).to_numpy()
            targets = np.hsplit(self.targets.fit_transform(values), values.shape[1])
        kind, folds = (
            TABLE_BASELINES[method].load(),
            for_inner_folds(table).folds(FOLDS, seed),
        )
        # scikit-learn warns when a length scale reaches its bound, as an irrelevant input's does.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.models = [kind(self.classifies, seed).fit(x, y, folds) for y in targets]

    def _encode(self, x: pd.DataFrame) -> np.ndarray:
        return encoding.apply(x, self.rules).to_numpy(float)

    def predict(self, x: pd.DataFrame) -> Arrays:
        inputs = self.inputs.transform(self._encode(x))
        if self.classifies:
            probabilities = self.models[0].probabilities(inputs)
            entropy = entropies(probabilities)[:, None]
            return {"probabilities": probabilities, "aleatoric": entropy, "epistemic": 0 * entropy}
        moments = np.stack([model.moments(inputs) for model in self.models], -1)
        moments[0] = self.targets.inverse_transform(moments[0])
        moments[1:] *= self.targets.scale_**2
        moments = log_normal.in_units(moments, self.is_logged)
        if not (is_finite := np.isfinite(moments).all((0, 2))).all():
            raise Overflow(x.index[is_finite.argmin()], "the file")
        return dict(zip(("mean", "aleatoric", "epistemic"), moments, strict=True))
