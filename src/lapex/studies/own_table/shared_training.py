"""MAP and the Laplace methods train the same network, so `compare` trains it once for them all.

Each method then gives the same result as if it had trained the network itself.
"""

import time
import warnings
from typing import Any

import numpy as np
import torch

from lapex.api.fitting import Fitting
from lapex.api.given_table import GivenTable
from lapex.estimators.base import Estimator
from lapex.networks.validation import HeldOut
from lapex.records import Arrays
from lapex.studies.own_table.cross_validation import surviving_failure
from lapex.studies.own_table.specs import NetworkSpec
from lapex.studies.own_table.splitting import for_inner_folds
from lapex.user_data.user_table import UserTable

HELD_OUT = ("rows", "errors", "variances", "pilots", "trained", "fold_of")


def start_fitting(spec: NetworkSpec, table: UserTable, seed: int) -> Fitting:
    y = table.targets.iloc[:, 0] if table.targets.shape[1] == 1 else table.targets
    related = for_inner_folds(table)
    given = GivenTable(table.features, y, related.groups, related.times, table.logged)
    given.remedies = table.remedies
    return Fitting(spec.method, given, spec.estimator, seed, fill_gaps=True)


def train(spec: NetworkSpec, table: UserTable, seed: int) -> Arrays:
    """Train the MAP network, and return all that the training changed."""
    started = time.perf_counter()
    with surviving_failure(), warnings.catch_warnings(action="ignore"):
        fitting = start_fitting(spec, table, seed)
        fitting.run()
    estimator = fitting.estimator
    state = {
        "weights": estimator.network.weights,
        "random": estimator.runtime.generator.get_state(),
    }
    if estimator.held_out:
        state |= {name: getattr(estimator.held_out, name) for name in HELD_OUT}
    seconds = np.array(time.perf_counter() - started)
    return {name: values.numpy() for name, values in state.items()} | {"seconds": seconds}


def take_over(estimator: Estimator, trained: Arrays) -> None:
    """Put what `train` returned into an estimator that hasn't been fitted."""
    state = {name: torch.tensor(values) for name, values in trained.items()}
    estimator.network.weights.copy_(state["weights"])
    estimator.runtime.generator.set_state(state["random"])
    if "rows" in state:
        fields: dict[str, Any] = {name: state[name] for name in HELD_OUT}
        estimator.held_out = HeldOut(**fields)
    estimator._is_trained = True
