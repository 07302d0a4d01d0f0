"""`from_torch`, which fits a Laplace posterior to a user's trained module."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import nn

from lapex.api import module_inputs
from lapex.api.arguments import Device, device_for, refuse_zeros_and_ones, whole_number
from lapex.api.headers import IGNORED_LABEL, ModuleHeader
from lapex.api.loaders import is_batch, is_loader
from lapex.api.model import Model
from lapex.api.module_description import describe, runs_on
from lapex.api.module_targets import TASKS
from lapex.api.repeated_rows import count_rows, refuse_shared_rows
from lapex.api.torch_model import NO_TARGETS, TorchModel, batches_of
from lapex.estimators import calibration
from lapex.estimators.forecast import Adjustment
from lapex.estimators.laplace.approximation import LaplaceApproximation
from lapex.estimators.laplace.modules import leverage
from lapex.estimators.laplace.modules.network import WHOLE_MODULE, ModuleNetwork
from lapex.estimators.laplace.modules.runner import Runner, copied
from lapex.estimators.laplace.posterior import Labelled
from lapex.estimators.settings import EstimatorSettings
from lapex.support.errors import LapexError, unknown
from lapex.support.registry import LAPLACE_METHODS

SETTINGS = ["subnet_size", "subnet_selection", "curvature", "noise_per_output", "evidence_steps"]
SETTINGS += ["prior_scale", "temperature", "link", "members", "calibrate"]
"""The estimator settings that apply to a network that is already trained."""
OWN_PREDICTIVE = {"prior_scale", "temperature", "link"}
"""Passing one of these asks for the posterior's probabilities, even without held-out rows."""
DEFAULT_METHODS = {
    "regression": "laplace_subnet",
    "heteroscedastic": "laplace_subnet",
    "classification": "laplace_last",
    "multilabel": "laplace_last",
}
MOST_DENSE_WEIGHTS, MOST_BLOCK_VALUES = 1024, 10_000_000
"""A classifier's head gets Kronecker factors by default if its full curvature would be larger."""
READ_AGAIN = "The batches are read more than once, so pass a DataLoader that can start again."


@torch.inference_mode(False)
def from_torch(
    net: nn.Module,
    x: Any,
    y: Any = None,
    *,
    validation: Any = None,
    method: str | None = None,
    task: str | None = None,
    ignored_label: int = IGNORED_LABEL,
    seed: int = 0,
    device: Device | None = None,
    **settings: Any,
) -> Model:
    """Fit a Laplace method to a trained module, and calibrate it on held-out rows.

    x and y are the training data as the module takes them. x may be a tensor, a tuple of positional
    inputs or a mapping of keywords. Or x is a Dataset or a loader, which has y too. `validation` is
    a pair (x, y), a Dataset or a loader, with rows that the module wasn't trained on.

    `task` is "regression", "classification", "multilabel" or "heteroscedastic". A classifier
    returns logits, and its labels count from 0. The module is copied and left as it was.
    """
    if task not in (None, *TASKS):
        raise unknown("task", task, TASKS)
    is_task_given, task = bool(task), task or "regression"
    method = method or DEFAULT_METHODS[task]
    chosen, place = _settings(method, task, settings), device_for(net, device)
    if validation is not None and not chosen.calibrate:
        raise LapexError("validation= is for calibration, and calibrate=False declines that.")
    held_out = None if validation is None else _validation_rows(validation)
    runner = Runner(copied(net, place))
    described = describe(runner, *_first_batch(runner, x, y), task, wants_head="_last" in method)
    header = ModuleHeader(
        method=method,
        seed=whole_number(seed, "The seed"),
        settings=chosen,
        ignored_label=whole_number(ignored_label, "ignored_label"),
        **described,
    )
    if "curvature" not in settings and _has_large_head(header, runner.module):
        chosen = chosen.model_copy(update={"curvature": "kronecker"})
    model = TorchModel(header.model_copy(update={"settings": chosen}), place, runner)
    training = _TrainingRows(model, x, y)
    rows = training.count(checks_task=not is_task_given)
    if held_out and not isinstance(held_out[0], Iterator):  # which can be read only once
        with _naming_validation():
            refuse_shared_rows(training.occurrences, count_rows(model._pairs(*held_out, True)))
    if (
        task == "regression"
        and header.module.outputs > 1
        and settings.get("noise_per_output", True)
    ):
        _give_each_output_its_noise(model, training, rows)
    needs_bound = chosen.calibrate and not held_out and not model._has_labels
    error_factor = _error_factor(model, training, rows) if needs_bound else None

    laplace = model._laplace("from_torch")
    laplace.fit_batches(training, rows * header.module.positions)
    model._note_evidence(rows)
    if held_out:
        with _naming_validation():
            model.calibrate(*held_out)
    elif error_factor:
        scales = (0, 1) if laplace.sampled else (1, 1)
        on_training_rows = model._held_out(iter(training))
        model._scaled.use(calibration.calibrate(on_training_rows, task, scales, error_factor))
    elif chosen.calibrate and not OWN_PREDICTIVE & settings.keys():
        model._scaled.adjustment = Adjustment(keeps_probabilities=True)
    return model


def _settings(method: str, task: str, given: dict[str, Any]) -> EstimatorSettings:
    if method not in LAPLACE_METHODS:
        raise unknown("Laplace method", method, LAPLACE_METHODS)
    if unknown_names := given.keys() - set(SETTINGS):
        raise unknown("setting of `from_torch`", min(unknown_names), SETTINGS)
    own_task = "classification" if task == "classification" else "regression"
    settings = EstimatorSettings.parse(given | {"task": own_task})
    settings.check_method(method)
    # The outputs are divided by their own noise, after which they share one.
    changes: dict[str, Any] = {"noise_per_output": False}
    if settings.calibrate and not OWN_PREDICTIVE & given.keys():
        # Calibrated, this link has the centred one's NLL, and is less sure of unfamiliar inputs.
        changes["link"] = "probit"
    return settings.model_copy(update=changes)


def _validation_rows(validation: Any) -> tuple[Any, Any]:
    is_pair = isinstance(validation, tuple | list) and len(validation) == 2
    if is_pair and not all(map(is_batch, validation)):
        return validation[0], validation[1]
    if not (is_loader(validation) or isinstance(validation, list | Mapping)):
        raise LapexError("validation= must be a pair (x, y), a Dataset or a DataLoader.")
    return validation, None


@contextmanager
def _naming_validation() -> Iterator[None]:
    try:
        yield
    except LapexError as error:
        raise LapexError(f"In validation=: {error}") from None


def _first_batch(runner: Runner, x: Any, y: Any) -> tuple[Any, Any]:
    if y is not None and is_loader(x):
        raise LapexError("x is a Dataset or a loader, so its batches must hold y. Leave y out.")
    if y is not None:
        return x, y
    if isinstance(x, Iterator):
        raise LapexError(READ_AGAIN)
    if (batch := next(iter(batches_of(x)), None)) is None:
        raise LapexError("x and y have no rows.")
    inputs, targets = module_inputs.split_batch(batch)
    if targets is None:
        raise LapexError(NO_TARGETS)
    if isinstance(batch, Mapping) and len(inputs) == 1 and not runs_on(runner, inputs):
        (inputs,) = inputs.values()  # its key, such as "image", isn't the module's name for it
    return inputs, targets


def _has_large_head(header: ModuleHeader, module: nn.Module) -> bool:
    if not header.head:
        return False
    weight = dict(module.named_parameters())[header.head.weight]
    units, features = len(weight), weight[0].numel() + bool(header.head.bias)
    if header.output_layout.task == "multilabel":
        return units * features**2 > MOST_BLOCK_VALUES
    return header.settings.classifies and units > 1 and units * features > MOST_DENSE_WEIGHTS


@dataclass
class _TrainingRows:
    """The user's batches, checked and converted anew in each pass."""

    model: TorchModel
    x: Any
    y: Any
    network: Any = None
    """The network that takes the rows, if that isn't the model's own."""

    def count(self, checks_task: bool) -> int:
        """Count the rows without running the module."""
        rows, targets = 0, []
        for arguments, y in self.model._pairs(self.x, self.y, True):
            rows += len(arguments)
            if checks_task:
                targets.append(y)
        if not rows:
            raise LapexError(READ_AGAIN)
        refuse_zeros_and_ones(targets, "'classification', 'multilabel' or 'regression'")
        return rows

    @cached_property
    def occurrences(self) -> Counter[int]:
        return count_rows(self.model._pairs(self.x, self.y, True))

    def __iter__(self) -> Iterator[Labelled]:
        has_targets = False
        for batch in self.model._labelled(self.x, self.y, self.network):
            has_targets = has_targets or bool(len(batch.x))
            yield batch
        if not has_targets:
            raise LapexError(
                f"No row has a label that isn't ignored, or a pass had no rows. {READ_AGAIN}"
            )


def _give_each_output_its_noise(model: TorchModel, training: _TrainingRows, rows: int) -> None:
    """Measure each output in units of its own training error, since their units may differ."""
    network: Any = model._network
    squared_errors = sum((network(x)[0] - y).square().sum(0) for x, y, _ in training)
    errors = (torch.as_tensor(squared_errors) / rows).sqrt()
    model._scaled.targets.scale = torch.where(errors > 0, errors, 1.0)


def _error_factor(model: TorchModel, training: _TrainingRows, rows: int) -> float:
    """How much larger a regressor's errors will be on new rows. It refuses if it can't tell."""
    own, laplace = model._network, model._laplace("from_torch")
    # Frozen weights count too, since they may have been trained on these rows.
    every_weight = own.facts._replace(bayesian=list(own.named))
    trainable = [(parameter, parameter.requires_grad) for parameter in own.named.values()]
    network = ModuleNetwork(own.runner, every_weight, own.layout, own.units)
    whole = LaplaceApproximation(
        network,
        own.outputs,
        laplace.likelihood,
        EstimatorSettings(),
        laplace.runtime,
        covers="full",
        sampled=False,
        kind=WHOLE_MODULE,
    )
    batches = _TrainingRows(model, training.x, training.y, network)
    distinct = len(training.occurrences)
    found = leverage.mean_leverage(whole, batches, rows, distinct)
    for parameter, is_trainable in trainable:
        parameter.requires_grad_(is_trainable)
    if not found <= leverage.MOST:
        raise LapexError(
            f"The module has {len(network.weights):,} weights for {distinct:,} distinct training "
            "rows, and lapex can't rule out that it has memorised them. So their errors can't tell "
            "how wide its intervals must be. Pass rows that it wasn't trained on as "
            "validation=(x, y). With calibrate=False you get the evidence's intervals, unchecked."
        )
    return leverage.error_factor(found)
