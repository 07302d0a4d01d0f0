"""The Python API: fit a method or take a trained module, then predict, save and load."""

from lapex.api.fitting import RECIPES, fit, methods
from lapex.api.loading import load
from lapex.api.model import PREDICTION_ROWS, Model
from lapex.api.predictions import ClassPrediction, Prediction
from lapex.api.torch_model import from_torch

__all__ = [
    "PREDICTION_ROWS",
    "RECIPES",
    "ClassPrediction",
    "Model",
    "Prediction",
    "fit",
    "from_torch",
    "load",
    "methods",
]
