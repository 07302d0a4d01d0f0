"""Trains one of lapex's methods on arrays or data frames."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch

from lapex.api import column_roles
from lapex.api.arguments import (
    Device,
    refuse_zeros_and_ones,
    usable_device,
    whole_number,
)
from lapex.api.given_table import GivenTable
from lapex.api.headers import TableHeader
from lapex.api.model import Model
from lapex.api.table_model import TableModel
from lapex.api.threads import threads_for
from lapex.estimators.settings import THESIS_RECIPE, EstimatorSettings
from lapex.networks.validation import Folds, TrainingRows
from lapex.support.errors import LapexError, unknown
from lapex.support.loops import Loops
from lapex.support.randomness import stream_seed
from lapex.support.registry import METHODS, TASKS
from lapex.user_data import encoding, logarithms
from lapex.user_data.arrays import as_classes, as_matrix, column_names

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
    as_is: bool | str | Sequence[str | int] | None = None,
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

    Fill values, wild cells, wide columns, groups and series get the remedies of docs/compare.md,
    each with a warning. `as_is` names columns whose values get none, and `groups=False` and
    `time=False` decline those two. `as_is=True` declines all, as the thesis's recipe does.
    """
    if recipe not in RECIPES:
        raise unknown("recipe", recipe, RECIPES)
    if "validation" in settings:
        raise LapexError("fit has inner folds in place of validation=. See `model.calibrate`.")
    seed, place = whole_number(seed, "The seed"), usable_device(device)
    chosen = EstimatorSettings.parse(RECIPES[recipe] | settings)
    chosen.check_method(method)
    chosen.check_options(method)
    if "task" not in settings:
        refuse_zeros_and_ones([y], "'classification' or 'regression'")
    table = GivenTable.of(x, y, groups, time, log, sample_weight)
    if as_is is None:
        as_is = recipe == "thesis"
    if as_is is not True:
        for note in table.remedy(chosen, as_is or (), fill_gaps, groups is None, time is None):
            warnings.warn(note, stacklevel=2)
    fitting = Fitting(method, table, chosen, seed, place, fill_gaps)
    if warning := fitting.run():
        warnings.warn(f"{method} {warning}", stacklevel=2)
    return fitting.model


class Fitting:
    """The checked data of one fit, and its model. It applies no remedy that the table lacks."""

    def __init__(
        self,
        method: str,
        table: GivenTable,
        settings: EstimatorSettings,
        seed: int,
        device: Device = "cpu",
        fill_gaps: bool = False,
    ) -> None:
        x, y, counts = table.x, table.y, table.counts
        targets, classes = as_classes(y) if settings.classifies else (as_matrix(y, "y"), None)
        names = [] if classes else column_roles.target_names(y, targets.shape[1])
        logged_inputs, is_logged = column_roles.named_columns(table.log, x, names, "log")
        is_logged = [
            by_key or name in table.wide_targets
            for name, by_key in zip(names, is_logged, strict=True)
        ]
        rules = encoding.rules_for(x, fill_gaps, logged_inputs, table.remedies)
        self.inputs = inputs = as_matrix(encoding.encode(x, rules), "x")
        if len(inputs) != len(targets):
            raise LapexError(f"x has {len(inputs)} rows and y has {len(targets)}.")
        if not len(inputs):
            raise LapexError("x and y have no rows.")
        self.targets = logarithms.of_columns(
            pd.DataFrame(targets, columns=names or None), is_logged
        )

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
        folds = column_roles.inner_folds(inputs, outcomes, table.groups, table.time, count, stream)
        self.rows = TrainingRows(
            folds and Folds(*(mask.to(device) for mask in folds)),
            None if counts is None else torch.tensor(counts, device=device),
        )

    def run(self) -> str | None:
        """Fit the model. Returns a warning if the method finds its own fit poor."""
        scaled = self.model._scaled
        x, y = (torch.tensor(a, device=self.device) for a in (self.inputs, self.targets.to_numpy()))
        with threads_for(x.shape, self.estimator.settings.hidden):
            scaled.fit(x, y, Loops(), self.rows)
        counts = torch.ones_like(y[:, 0]) if self.rows.counts is None else self.rows.counts
        logged_sum = float((counts @ y[:, self.model._is_logged]).sum())
        self.model._note_evidence(float(counts.sum()), logged_sum)
        return scaled.fit_warning(x, y)
