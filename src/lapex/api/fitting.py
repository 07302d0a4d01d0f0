"""Trains one of lapex's methods on arrays or data frames."""

import warnings
from typing import Any

import numpy as np
import torch

from lapex.api.arguments import Device, usable_device, whole_number
from lapex.api.model import Model
from lapex.errors import LapexError, unknown
from lapex.loops import Loops
from lapex.registry import METHODS, TASKS
from lapex.settings.estimator import THESIS_RECIPE, EstimatorSettings
from lapex.user_data import encoding
from lapex.user_data.arrays import as_classes, as_matrix, as_pandas, column_names

RECIPES: dict[str, dict[str, Any]] = {"default": {}, "thesis": THESIS_RECIPE}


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
    device: Device = "cpu",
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
    seed, place = whole_number(seed, "The seed"), usable_device(device)
    chosen = EstimatorSettings.parse(RECIPES[recipe] | settings)
    chosen.check_method(method)
    chosen.check_options(method)
    x, y = as_pandas(x), as_pandas(y)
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
            "seed": seed,
            "settings": chosen.model_dump(mode="json"),
            "inputs": inputs.shape[1],
            "columns": column_names(x),
            "encoding": rules,
            "target_shape": (len(classes),) if classes else np.shape(y)[1:],
            "classes": classes,
        },
        place,
    )
    rows = torch.tensor(inputs, device=place), torch.tensor(targets, device=place)
    model._scaled.fit(*rows, Loops())
    model._note_evidence(len(inputs))
    if warning := model._scaled.fit_warning(*rows):
        warnings.warn(f"{method} {warning}", stacklevel=2)
    return model
