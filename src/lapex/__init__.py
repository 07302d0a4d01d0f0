"""Uncertainty for neural networks: `fit` a method, `predict`, `save` and `load`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lapex.api import ClassPrediction as ClassPrediction
    from lapex.api import Model as Model
    from lapex.api import Prediction as Prediction
    from lapex.api import fit as fit
    from lapex.api import from_torch as from_torch
    from lapex.api import load as load
    from lapex.api import methods as methods
    from lapex.api.scikit_learn import Classifier as Classifier
    from lapex.api.scikit_learn import Regressor as Regressor
    from lapex.estimators.base import Estimator as Estimator
    from lapex.estimators.base import Predictive as Predictive
    from lapex.estimators.laplace.modules.backend import FastGGN as FastGGN
    from lapex.plugins import register_method as register_method
    from lapex.plugins import register_utility as register_utility
    from lapex.user_data.tables.reader import read_table as read_table

_HOMES = {
    **dict.fromkeys(["ClassPrediction", "Model", "Prediction"], "lapex.api"),
    **dict.fromkeys(["fit", "from_torch", "load", "methods"], "lapex.api"),
    **dict.fromkeys(["Classifier", "Regressor"], "lapex.api.scikit_learn"),
    "FastGGN": "lapex.estimators.laplace.modules.backend",
    **dict.fromkeys(["Estimator", "Predictive"], "lapex.estimators.base"),
    **dict.fromkeys(["register_method", "register_utility"], "lapex.plugins"),
    "read_table": "lapex.user_data.tables.reader",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, which the Snakefile and the reporting jobs needn't pay.
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'lapex' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
