"""Uncertainty for neural networks: `fit` a method, `predict`, `save` and `load`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lapex.api.fitting import fit as fit
    from lapex.api.fitting import methods as methods
    from lapex.api.loading import load as load
    from lapex.api.model import Model as Model
    from lapex.api.predictions import ClassPrediction as ClassPrediction
    from lapex.api.predictions import MultilabelPrediction as MultilabelPrediction
    from lapex.api.predictions import Prediction as Prediction
    from lapex.api.scikit_learn import Classifier as Classifier
    from lapex.api.scikit_learn import Regressor as Regressor
    from lapex.api.scoring import plot_calibration as plot_calibration
    from lapex.api.scoring import score as score
    from lapex.api.wrapping import from_torch as from_torch
    from lapex.estimators.base import Estimator as Estimator
    from lapex.estimators.laplace.modules.backend import FastGGN as FastGGN
    from lapex.estimators.predictive import Predictive as Predictive
    from lapex.plugins import register_method as register_method
    from lapex.plugins import register_utility as register_utility
    from lapex.user_data.tables.reader import read_table as read_table

_HOMES = {
    **dict.fromkeys(["fit", "methods"], "lapex.api.fitting"),
    "from_torch": "lapex.api.wrapping",
    "load": "lapex.api.loading",
    "Model": "lapex.api.model",
    **dict.fromkeys(
        ["ClassPrediction", "MultilabelPrediction", "Prediction"], "lapex.api.predictions"
    ),
    **dict.fromkeys(["score", "plot_calibration"], "lapex.api.scoring"),
    **dict.fromkeys(["Classifier", "Regressor"], "lapex.api.scikit_learn"),
    "FastGGN": "lapex.estimators.laplace.modules.backend",
    "Estimator": "lapex.estimators.base",
    "Predictive": "lapex.estimators.predictive",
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
