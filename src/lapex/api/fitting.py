"""Trains one of lapex's methods on arrays or data frames."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch

from lapex.api import column_roles
from lapex.api.arguments import Device, usable_device, whole_number
from lapex.api.model import Model
from lapex.errors import LapexError, unknown
from lapex.loops import Loops
from lapex.networks.validation import Folds
from lapex.randomness import stream_seed
from lapex.registry import METHODS, TASKS
from lapex.settings.estimator import THESIS_RECIPE, EstimatorSettings
from lapex.user_data import awkward_values, encoding, logarithms
from lapex.user_data.arrays import as_classes, as_matrix, as_pandas, column_names
from lapex.user_data.awkward_values import AwkwardValues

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
    groups: Any = None,
    time: Any = None,
    log: str | Sequence[str | int] = (),
    **settings: Any,
) -> Model:
    """Fit a method on x, (n,) or (n, d), and y, (n,) or (n, k).

    `recipe` is "default" or "thesis" (chapter 3's settings). Keywords such as `hidden`,
    `activation`, `epochs`, `members` and `subnet_size` override it: see docs/configuration.md.
    With `task="classification"`, y is (n,) labels: numbers, booleans or text.
    A data frame x may hold text and dates. A missing value in x is an error unless `fill_gaps`.

    `groups` or `time` makes the cross-validation test on new groups, or on later rows. Each is a
    value for each row, or the name of a column of x, which then isn't an input. `log` names the
    columns of x or y whose logarithm is modelled. Predictions are still in the units of y.
    """
    if recipe not in RECIPES:
        raise unknown("recipe", recipe, RECIPES)
    seed, place = whole_number(seed, "The seed"), usable_device(device)
    chosen = EstimatorSettings.parse(RECIPES[recipe] | settings)
    chosen.check_method(method)
    chosen.check_options(method)
    x, y = as_pandas(x), as_pandas(y)
    x, groups = column_roles.take_column(x, groups, "groups")
    x, time = column_roles.take_column(x, time, "time")
    targets, classes = as_classes(y) if chosen.classifies else (as_matrix(y, "y"), None)
    names = [] if classes else column_roles.target_names(y, targets.shape[1])
    logged_inputs, is_logged = column_roles.logged_columns(log, x, names)
    rules = encoding.rules_for(x, fill_gaps, logged_inputs)
    inputs = as_matrix(encoding.encode(x, rules), "x")
    if len(inputs) != len(targets):
        raise LapexError(f"x has {len(inputs)} rows and y has {len(targets)}.")
    if not len(inputs):
        raise LapexError("x and y have no rows.")
    values = logarithms.of_columns(pd.DataFrame(targets, columns=names or None), is_logged)
    table = pd.DataFrame(np.c_[inputs, targets])
    folds = column_roles.inner_folds(
        table, groups, time, chosen.validation_folds or 0, stream_seed(seed, "folds")
    )
    _warn_of_awkward_values(
        x if isinstance(x, pd.DataFrame) or rules else inputs, logged_inputs, values
    )

    header = {
        "method": method,
        "seed": seed,
        "settings": chosen.model_dump(mode="json"),
        "inputs": inputs.shape[1],
        "columns": column_names(x),
        "encoding": rules,
        "target_shape": (len(classes),) if classes else np.shape(y)[1:],
        "classes": classes,
    }
    model = Model(header | ({"logged_targets": is_logged} if any(is_logged) else {}), place)
    scaled = model._scaled
    scaled.estimator._folds = folds and Folds(*(mask.to(place) for mask in folds))
    rows = torch.tensor(inputs, device=place), torch.tensor(values.to_numpy(), device=place)
    scaled.fit(*rows, Loops())
    model._note_evidence(len(inputs), scaled.targets(rows[1]))
    if warning := scaled.fit_warning(*rows):
        warnings.warn(f"{method} {warning}", stacklevel=2)
    return model


def _warn_of_awkward_values(x: Any, logged: list[str], targets: pd.DataFrame) -> None:
    features = pd.DataFrame(x).reset_index(drop=True).rename(columns=str).drop(columns=logged)
    for notice in awkward_values.notices(features, targets):
        warnings.warn(f"{notice} Rows count from 0.", AwkwardValues, stacklevel=3)
