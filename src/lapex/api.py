"""The Python API: fit a method on arrays or data frames, predict, save and load."""

import warnings
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import torch

from lapex import records, state
from lapex.errors import LapexError, unknown
from lapex.estimators.scaled import ScaledEstimator
from lapex.loops import Loops
from lapex.randomness import stream_seed
from lapex.registry import METHODS, TASKS
from lapex.runtime import Runtime
from lapex.settings.estimator import THESIS_RECIPE, EstimatorSettings
from lapex.user_data import encoding
from lapex.user_data.arrays import as_classes, as_matrix, column_names, select_columns

RECIPES: dict[str, dict[str, Any]] = {"default": {}, "thesis": THESIS_RECIPE}
PREDICTION_ROWS = 2048


@dataclass(frozen=True)
class Prediction:
    """Arrays with the targets' shape and units. `aleatoric` and `epistemic` are variances."""

    mean: np.ndarray
    aleatoric: np.ndarray
    epistemic: np.ndarray


@dataclass(frozen=True)
class ClassPrediction:
    """`probabilities` is (rows, classes). `aleatoric` and `epistemic` are (rows,), in nats."""

    probabilities: np.ndarray
    aleatoric: np.ndarray
    epistemic: np.ndarray
    classes: np.ndarray
    """The class that each column of `probabilities` belongs to."""

    @property
    def labels(self) -> np.ndarray:
        """The most probable class of each row."""
        return self.classes[self.probabilities.argmax(1)]


class Model:
    """A fitted method. Get one from `lapex.fit` or `lapex.load`."""

    def __init__(self, header: dict[str, Any]) -> None:
        self._header = header
        self._runtime = Runtime(stream_seed(header["seed"], "fit"))
        self._scaled = ScaledEstimator(
            header["method"],
            header["inputs"],
            int(np.prod(header["target_shape"])),
            EstimatorSettings.parse(header["settings"]),
            self._runtime,
        )

    def __repr__(self) -> str:
        return f"<lapex.Model {self._header['method']}, {self._header['inputs']} inputs>"

    def predict(self, x: Any) -> Any:
        """Return a `Prediction` for the rows of x, or a `ClassPrediction` for a classifier.

        If both x and the training inputs have column names, columns are matched by name.
        """
        x = select_columns(x, self._header["columns"])
        inputs = as_matrix(encoding.encode(x, self._header["encoding"], warn=True), "x")
        if inputs.shape[1] != self._header["inputs"]:
            raise LapexError(
                f"x has {inputs.shape[1]} columns, and the model was fitted on "
                f"{self._header['inputs']}. Give it as (rows, columns)."
            )
        self._runtime.generator.manual_seed(stream_seed(self._header["seed"], "predict"))
        targets, classes = self._scaled.targets, self._header.get("classes")
        moments = np.empty((3, len(inputs), len(targets.scale)))
        for start in range(0, len(inputs), PREDICTION_ROWS):
            rows = slice(start, start + PREDICTION_ROWS)
            predictive = self._scaled.predict(torch.tensor(inputs[rows]))
            moments[0, rows] = targets.invert(predictive.mean).numpy()
            moments[1, rows] = (predictive.aleatoric * targets.scale**2).numpy()
            moments[2, rows] = (predictive.epistemic * targets.scale**2).numpy()
        overflowed = np.flatnonzero(~np.isfinite(moments).all((0, 2)))
        if len(overflowed):
            raise LapexError(
                f"The prediction for row {overflowed[0]} of x (counting from 0) overflows. "
                "Is that row in the units of the training data?"
            )
        if classes:
            probabilities = moments[0] / moments[0].sum(1, keepdims=True)
            is_mixed = len(set(map(type, classes))) > 1
            names = np.array(classes, object if is_mixed else None)
            return ClassPrediction(probabilities, moments[1, :, 0], moments[2, :, 0], names)
        return Prediction(*moments.reshape(3, len(inputs), *self._header["target_shape"]))

    @property
    def diagnostics(self) -> dict[str, float]:
        """HMC's R-hat, effective sample size and acceptance rate. Other methods have none."""
        return dict(getattr(self._scaled.estimator, "chain_diagnostics", {}))

    def save(self, path: records.PathLike) -> None:
        """Write one file, which `lapex.load` opens without running any code from it."""
        records.write(path, records.Record("model", self._header, state.capture(self._scaled)))


def methods(task: str | None = None) -> list[str]:
    """List the method names that `fit` accepts: all, or those that support `task`."""
    if task not in (None, *TASKS):
        raise unknown("task", task, TASKS)
    return [name for name, entry in METHODS.items() if task in (None, *entry.tasks)]


def fit(
    method: str,
    x: Any,
    y: Any,
    *,
    seed: int = 0,
    recipe: str = "default",
    fill_gaps: bool = False,
    **settings: Any,
) -> Model:
    """Fit a method on x, (n,) or (n, d), and y, (n,) or (n, k).

    `recipe` is "default" or "thesis" (chapter 3's settings). Keywords such as `hidden`,
    `activation`, `epochs`, `members` and `subnet_size` override it: see docs/configuration.md.
    With `task="classification"`, y is (n,) labels: numbers, booleans or text.
    A data frame x may hold text and dates. A missing value in x is an error unless `fill_gaps`.
    """
    if recipe not in RECIPES:
        raise unknown("recipe", recipe, RECIPES)
    if not isinstance(seed, Integral):
        raise LapexError(f"The seed must be a whole number, and it is {seed!r}.")
    chosen = EstimatorSettings.parse(RECIPES[recipe] | settings)
    chosen.check_method(method)
    chosen.check_options(method)
    rules = encoding.rules_for(x, fill_gaps)
    inputs = as_matrix(encoding.encode(x, rules), "x")
    targets, classes = as_classes(y) if chosen.classifies else (as_matrix(y, "y"), None)
    if len(inputs) != len(targets):
        raise LapexError(f"x has {len(inputs)} rows and y has {len(targets)}.")
    if not len(inputs):
        raise LapexError("x and y have no rows.")
    model = Model(
        {
            "method": method,
            "seed": int(seed),
            "settings": chosen.model_dump(mode="json"),
            "inputs": inputs.shape[1],
            "columns": column_names(x),
            "encoding": rules,
            "target_shape": (len(classes),) if classes else np.shape(y)[1:],
            "classes": classes,
        }
    )
    rows = torch.tensor(inputs), torch.tensor(targets)
    model._scaled.fit(*rows, Loops())
    if warning := model._scaled.fit_warning(*rows):
        warnings.warn(f"{method} {warning}", stacklevel=2)
    return model


def load(path: records.PathLike) -> Model:
    """Open a file that `Model.save` wrote."""
    record = records.read(path, "model")
    if (method := record.header["method"]) in METHODS:
        model = Model(record.header)
        with suppress(KeyError):  # a plug-in of the same name saved other state
            state.restore(model._scaled, record.arrays, torch.device("cpu"))
            return model
    raise LapexError(f"{path} needs the method '{method}'. Import the file that registers it.")
