"""Uncertainty for neural networks: `fit` a method, `predict`, `save` and `load`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lapex.api import Model, Prediction, fit, load, methods

__all__ = ["Model", "Prediction", "fit", "load", "methods"]


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, which the Snakefile and the reporting jobs needn't pay.
    if name in __all__:
        return getattr(import_module("lapex.api"), name)
    raise AttributeError(f"module 'lapex' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
