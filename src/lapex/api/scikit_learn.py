"""scikit-learn estimators around `lapex.fit`."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lapex.api.arguments import Device
from lapex.api.fitting import fit
from lapex.errors import LapexError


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
        """Further keywords are settings of `lapex.fit`. A search may vary them like the others."""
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

    def _fit(self, x: np.ndarray, y: np.ndarray, task: str, groups: Any, time: Any) -> Self:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        # scikit-learn expects a row's prediction not to depend on the others, to seven digits.
        options: dict[str, Any] = {"precision": "float64", "seed": seed} | self._settings
        options |= {"task": task, "recipe": self.recipe, "device": self.device}
        self.model_ = fit(self.method, x, y, groups=groups, time=time, **options)
        return self

    def _predict(self, x: Any) -> Any:
        check_is_fitted(self)
        return self.model_.predict(validate_data(self, x, reset=False))


class Regressor(MultiOutputMixin, RegressorMixin, _Estimator):
    """A scikit-learn regressor. Once it is fitted, `model_` is its `lapex.Model`."""

    def fit(self, X: Any, y: Any, groups: Any = None, time: Any = None) -> Self:
        x, y = validate_data(self, X, y, multi_output=True, y_numeric=True)
        return self._fit(x, y, "regression", groups, time)

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The mean, and with `return_std` also the standard deviation, which includes the noise."""
        prediction = self._predict(X)
        return (prediction.mean, prediction.std) if return_std else prediction.mean


class Classifier(ClassifierMixin, _Estimator):
    """A scikit-learn classifier. Its `model_` predicts positions in `classes_`."""

    def fit(self, X: Any, y: Any, groups: Any = None, time: Any = None) -> Self:
        x, y = validate_data(self, X, y)
        check_classification_targets(y)
        self.classes_, positions = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise LapexError("Classification needs two classes, and y has one class.")
        return self._fit(x, positions, "classification", groups, time)

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._predict(X).probabilities

    def predict(self, X: Any) -> np.ndarray:
        positions = self._predict(X).labels
        return self.classes_[positions]
