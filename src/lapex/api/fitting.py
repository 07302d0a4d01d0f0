"""Trains one of lapex's methods on arrays or data frames."""

import warnings
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import torch

from lapex.api import column_roles
from lapex.api.arguments import (
    Device,
    refuse_zeros_and_ones,
    row_counts,
    usable_device,
    whole_number,
)
from lapex.api.headers import TableHeader
from lapex.api.model import Model
from lapex.api.table_model import TableModel
from lapex.estimators.settings import THESIS_RECIPE, EstimatorSettings
from lapex.networks.validation import Folds, TrainingRows
from lapex.support.errors import LapexError, unknown
from lapex.support.loops import Loops
from lapex.support.randomness import stream_seed
from lapex.support.registry import METHODS, TASKS
from lapex.user_data import awkward_values, encoding, logarithms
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
    groups: Any = None,
    time: Any = None,
    log: str | Sequence[str | int] = (),
    sample_weight: Any = None,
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
    A row with a `sample_weight` of 2 counts as two rows, and one with 0 has no effect.
    """
    if recipe not in RECIPES:
        raise unknown("recipe", recipe, RECIPES)
    if "validation" in settings:
        raise LapexError("fit has inner folds in place of validation=. See `model.calibrate`.")
    seed, place = whole_number(seed, "The seed"), usable_device(device)
    chosen = EstimatorSettings.parse(RECIPES[recipe] | settings)
    chosen.check_method(method)
    chosen.check_options(method)
    if groups is not None and time is not None:
        raise LapexError("groups= tests on new groups and time= on later rows. Choose one.")
    if "task" not in settings:
        refuse_zeros_and_ones([y], "'classification' or 'regression'")
    roles = groups, time, log, sample_weight
    fitting = Fitting(method, x, y, chosen, seed, place, fill_gaps, *roles)
    for notice in fitting.notices():
        warnings.warn(f"{notice} Rows count from 0.", stacklevel=2)
    if warning := fitting.run():
        warnings.warn(f"{method} {warning}", stacklevel=2)
    return fitting.model


class Fitting:
    """The checked data of one fit, and its model. The arguments are those of `fit`."""

    def __init__(
        self,
        method: str,
        x: Any,
        y: Any,
        settings: EstimatorSettings,
        seed: int,
        device: Device = "cpu",
        fill_gaps: bool = False,
        groups: Any = None,
        time: Any = None,
        log: Any = (),
        sample_weight: Any = None,
    ) -> None:
        x, groups = column_roles.take_column(as_pandas(x), groups, "groups")
        (x, time), y = column_roles.take_column(x, time, "time"), as_pandas(y)
        counts = None
        if sample_weight is not None:
            counts = row_counts(sample_weight, len(x))
            by_row = {"x": x, "y": y, "groups=": groups, "time=": time}
            x, y, groups, time = column_roles.only_rows(counts > 0, by_row)
            counts = counts[counts > 0]
        targets, classes = as_classes(y) if settings.classifies else (as_matrix(y, "y"), None)
        names = [] if classes else column_roles.target_names(y, targets.shape[1])
        logged_inputs, is_logged = column_roles.logged_columns(log, x, names)
        rules = encoding.rules_for(x, fill_gaps, logged_inputs)
        self.inputs = inputs = as_matrix(encoding.encode(x, rules), "x")
        if len(inputs) != len(targets):
            raise LapexError(f"x has {len(inputs)} rows and y has {len(targets)}.")
        if not len(inputs):
            raise LapexError("x and y have no rows.")
        self.features = pd.DataFrame(x if isinstance(x, pd.DataFrame) or rules else inputs)
        self.raw_targets = pd.DataFrame(targets, columns=names or None)
        self.targets = logarithms.of_columns(self.raw_targets, is_logged)
        self.logged = logged_inputs + list(compress(names, is_logged))

        header = TableHeader(
            method=method,
            seed=seed,
            settings=settings,
            inputs=inputs.shape[1],
            columns=column_names(x),
            encoding=rules,
            target_names=None if classes else column_names(y),
            target_shape=(len(classes),) if classes else np.shape(y)[1:],
            classes=classes,
            logged_targets=is_logged if any(is_logged) else None,
        )
        self.model = TableModel(header, device)
        self.estimator, self.device = self.model._scaled.estimator, device
        outcomes = pd.DataFrame(targets.argmax(1) if classes else targets)
        count, stream = settings.validation_folds, stream_seed(seed, "folds")
        folds = column_roles.inner_folds(inputs, outcomes, groups, time, count, stream)
        self.rows = TrainingRows(
            folds and Folds(*(mask.to(device) for mask in folds)),
            None if counts is None else torch.tensor(counts, device=device),
        )

    def notices(self) -> list[str]:
        features = self.features.reset_index(drop=True).rename(columns=str)
        return awkward_values.notices(features, self.raw_targets, self.logged)

    def run(self) -> str | None:
        """Fit the model. Returns a warning if the method finds its own fit poor."""
        scaled = self.model._scaled
        x, y = (torch.tensor(a, device=self.device) for a in (self.inputs, self.targets.to_numpy()))
        scaled.fit(x, y, Loops(), self.rows)
        counts = torch.ones_like(y[:, 0]) if self.rows.counts is None else self.rows.counts
        logged_sum = float((counts @ y[:, self.model._is_logged]).sum())
        self.model._note_evidence(float(counts.sum()), logged_sum)
        return scaled.fit_warning(x, y)
