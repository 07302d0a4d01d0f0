"""scikit-learn estimators around `lapex.fit`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from lapex.api.arguments import Device
from lapex.api.fitting import fit
from lapex.support.errors import LapexError
from lapex.user_data.arrays import as_pandas


class _Estimator(BaseEstimator):
    def __init__(
        self,
        method: str = "laplace_subnet",
        *,
        random_state: Any = 0,
        recipe: str = "default",
        device: Device = "cpu",
        **settings: Any,
    ) -> None:
        """Further keywords are those of `lapex.fit`. A search may vary them like the others."""
        self.method, self.random_state = method, random_state
        self.recipe, self.device, self._settings = recipe, device, settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep) | self._settings

    def set_params(self, **params: Any) -> Self:
        for name, value in params.items():
            if name in self._get_param_names():
                setattr(self, name, value)
            else:  # `fit` checks the name
                self._settings = self._settings | {name: value}
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = bool(self._settings.get("fill_gaps"))
        return tags

    def _checked(self, x: Any, y: Any = "no_validation", **options: Any) -> Any:
        """scikit-learn checks arrays. A frame goes on as it is, since `fit` encodes its columns."""
        if isinstance(x := as_pandas(x), pd.DataFrame):
            reset = options.get("reset", True)
            return validate_data(self, x, y, reset=reset, skip_check_array=True)
        finite = "allow-nan" if self._settings.get("fill_gaps") else True
        return validate_data(self, x, y, accept_sparse="csr", ensure_all_finite=finite, **options)

    def _fit(self, x: Any, y: Any, task: str, **by_row: Any) -> Self:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        # scikit-learn expects a row's prediction not to depend on the others, to seven digits.
        options: dict[str, Any] = {"precision": "float64", "seed": seed} | self._settings
        options |= {"task": task, "recipe": self.recipe, "device": self.device}
        options |= {name: values for name, values in by_row.items() if values is not None}
        self.model_ = fit(self.method, _dense(x), y, **options)
        return self

    def _predict(self, x: Any) -> Any:
        check_is_fitted(self)
        return self.model_.predict(_dense(self._checked(x, reset=False)))


def _dense(x: Any) -> Any:
    return x.toarray() if sparse.issparse(x) else x


class Regressor(MultiOutputMixin, RegressorMixin, _Estimator):
    """A scikit-learn regressor. Once it is fitted, `model_` is its `lapex.Model`."""

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, time: Any = None
    ) -> Self:
        x, targets = self._checked(X, y, multi_output=True, y_numeric=True)
        targets = y if isinstance(y, pd.DataFrame | pd.Series) else targets  # `log=` needs names
        by_row = {"sample_weight": sample_weight, "groups": groups, "time": time}
        return self._fit(x, targets, "regression", **by_row)

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The mean, and with `return_std` also the standard deviation, which includes the noise."""
        prediction = self._predict(X)
        return (prediction.mean, prediction.std) if return_std else prediction.mean


class Classifier(ClassifierMixin, _Estimator):
    """A scikit-learn classifier. Its `model_` predicts positions in `classes_`."""

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, time: Any = None
    ) -> Self:
        x, y = self._checked(X, y)
        check_classification_targets(y := column_or_1d(y, warn=True))
        self.classes_, positions = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise LapexError("Classification needs two classes, and y has one class.")
        labels = pd.Categorical(positions)  # it keeps a class whose rows all have a weight of 0
        by_row = {"sample_weight": sample_weight, "groups": groups, "time": time}
        return self._fit(x, labels, "classification", **by_row)

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._predict(X).probabilities

    def predict(self, X: Any) -> np.ndarray:
        positions = self._predict(X).labels
        return self.classes_[positions]
