"""Fits a Laplace posterior to a user's trained module."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from lapex import records
from lapex.api.arguments import Device, usable_device, whole_number
from lapex.api.model import Model
from lapex.errors import LapexError, unknown
from lapex.estimators.laplace.modules.estimator import OnModule
from lapex.estimators.laplace.modules.inspection import Facts, alike, copied, inspect
from lapex.estimators.laplace.modules.network import ModuleNetwork
from lapex.estimators.scaled import CHECKED_ROWS
from lapex.registry import LAPLACE_METHODS
from lapex.settings.estimator import EstimatorSettings
from lapex.user_data.arrays import as_array, as_pandas, as_rows, column_names, select_columns

SETTINGS = ["subnet_size", "subnet_selection", "curvature", "noise_per_output", "evidence_steps"]
SETTINGS += ["prior_scale", "temperature", "link", "members"]
"""The estimator settings that apply to a network that is already trained."""
READ_AGAIN = "The batches are read more than once, so pass a DataLoader that can start again."


class TorchModel(Model):
    """It holds its own copy of the module, so further training of the original has no effect."""

    _kind = "torch_model"

    __deepcopy__ = None  # type: ignore[assignment]  # `copied` must copy the module

    @torch.inference_mode(False)
    def __init__(self, header: dict[str, Any], device: Device, module: nn.Module) -> None:
        self._module = copied(module, torch.device(device))
        super().__init__(header, device)

    def _estimator(self, settings: EstimatorSettings) -> OnModule:
        network = ModuleNetwork(self._module, Facts(**self._header["module"]), settings.classifies)
        return OnModule(self._header["method"], network, settings, self._runtime)

    def _arguments(self) -> tuple[Any, ...]:
        return *super()._arguments(), self._module

    def __repr__(self) -> str:
        return f"<lapex.Model {self._header['method']} of a {type(self._module).__name__}>"

    def _inputs(self, x: Any) -> Tensor:
        x = select_columns(as_pandas(x), self._header["columns"])
        inputs, shape = as_rows(x, "x", self._header["has_indices"]), self._header["row_shape"]
        inputs = inputs[:, None] if inputs.ndim == 1 and list(shape) == [1] else inputs
        # Images and sequences may vary in size. A table's width can't.
        is_table = len(shape) == 1 and not self._header["has_indices"]
        if inputs.ndim != len(shape) + 1 or (is_table and inputs.shape[1] != shape[0]):
            raise LapexError(
                f"x has the shape {inputs.shape}. Its first axis must count the rows, and each "
                f"training row had the shape {tuple(shape)}."
            )
        return self._scaled.standardise(torch.from_numpy(inputs).to(self._runtime.device))

    def _signature(self) -> Tensor:
        """The output for made-up rows. It tells apart modules whose weights have equal shapes."""
        shape, generator = (4, *self._header["row_shape"]), torch.Generator().manual_seed(0)
        rows = torch.rand(shape, generator=generator)
        rows = rows.round().long() if self._header["has_indices"] else rows
        return self._scaled.estimator.network(self._inputs(rows))[0].cpu()

    @classmethod
    def _opened(cls, record: records.Record, module: nn.Module, device: Device | None) -> Self:
        place = _device_for(module, device)
        for saved, given in zip_longest(record.header["tensors"], _tensors(module)):
            if saved != given:
                raise LapexError(
                    f"The module isn't the one that was saved. It has {given or 'nothing'} where "
                    f"the saved one has {saved or 'nothing'}."
                )
        model = cls(record.header, place, module)
        model.__setstate__(record.arrays)
        if not alike(model._signature(), torch.tensor(record.header["signature"])):
            raise LapexError(
                "The module isn't the one that was saved. Its weights have the same shapes, but "
                "it computes something else with them. Are its activations the same?"
            )
        return model


@dataclass
class _Batches:
    """The user's batches, checked and converted anew in each pass."""

    model: TorchModel
    source: Iterable[Any]
    rows: int | None = None
    """The number of rows in the last pass."""

    def __iter__(self) -> Iterator[tuple[Tensor, Tensor]]:
        rows = 0
        for x, y in map(_pair, self.source):
            try:
                inputs = self.model._inputs(x)
                targets = self.model._targets(y, len(inputs))
            except LapexError as error:
                raise LapexError(
                    f"In the batch from row {rows}: {error}" if rows else error
                ) from None
            rows += len(inputs)
            yield inputs, targets
        if not rows or self.rows not in (None, rows):
            raise LapexError(READ_AGAIN)
        self.rows = rows


def _pair(batch: Any) -> tuple[Any, Any]:
    if not (isinstance(batch, tuple | list) and len(batch) == 2):
        raise LapexError("Without y, x must be a DataLoader whose batches are pairs (x, y).")
    return as_pandas(batch[0]), as_pandas(batch[1])


def _tensors(module: nn.Module) -> list[str]:
    named = (*module.named_parameters(), *module.named_buffers())
    return [f"{name} {tuple(tensor.shape)}" for name, tensor in named]


def _device_for(module: Any, device: Device | None) -> torch.device:
    if not isinstance(module, nn.Module) or (first := next(module.parameters(), None)) is None:
        raise LapexError(
            f"Expected a torch.nn.Module with parameters, not {type(module).__name__}."
        )
    if any(map(nn.parameter.is_lazy, module.parameters())):
        raise LapexError("The module has lazy parameters without a shape. Run it on a batch first.")
    return usable_device(device or first.device)


def _settings(method: str, task: str, given: dict[str, Any]) -> EstimatorSettings:
    if method not in LAPLACE_METHODS:
        raise unknown("Laplace method", method, LAPLACE_METHODS)
    for name in given.keys() - set(SETTINGS):
        raise unknown("setting of `from_torch`", name, SETTINGS)
    settings = EstimatorSettings.parse(given | {"task": task, "hidden": ()})
    if settings.curvature == "kronecker":
        raise LapexError("`from_torch` takes `curvature` 'full' or 'diagonal', not 'kronecker'.")
    return settings


def _describe(module: nn.Module, x: Any, y: Any, classifies: bool) -> dict[str, Any]:
    """The part of a model's header that the module and its first batch decide."""
    has_embedding = any(
        isinstance(part, nn.Embedding | nn.EmbeddingBag) for part in module.modules()
    )
    has_indices = has_embedding and as_array(x, "x").dtype.kind in "iu"
    rows = as_rows(x, "x", has_indices)
    if not len(rows):
        raise LapexError("x and y have no rows.")
    rows = rows[:, None] if rows.ndim == 1 and not has_indices else rows
    weight, first = next(module.parameters()), torch.from_numpy(rows[[0, -1]])
    facts = inspect(
        module, first.to(weight.device) if has_indices else first.to(weight), classifies
    )
    target_shape = (facts.outputs,) if classifies else as_rows(y, "y").shape[1:]
    if np.prod(target_shape) != facts.outputs:
        raise LapexError(
            f"The module has {facts.outputs} outputs for each row, and y has the shape "
            f"{tuple(np.shape(y))}. If y holds labels, pass task='classification'."
        )
    return {
        "module": facts._asdict(),
        "tensors": _tensors(module),
        "row_shape": rows.shape[1:],
        "has_indices": has_indices,
        "columns": column_names(x),
        "target_shape": target_shape,
        "classes": list(range(facts.outputs)) if classifies else None,
    }


def _classifier_warning(model: TorchModel, x: Tensor, y: Tensor) -> str | None:
    """Check one batch for a module that gives no logits, and for a far too wide posterior."""
    x, y = x[:CHECKED_ROWS], y[:CHECKED_ROWS]
    logits = model._scaled.estimator.network(x)[0]
    if len(x) >= 8 and logits.min() >= 0 and logits.max() <= 1:
        return "needs logits, and the module seems to return probabilities. Remove its last step."
    before = float((logits.softmax(1) * y).sum(1).mean())
    after = float((model._scaled.predict(x).mean * y).sum(1).mean())
    if after < 0.75 * before:
        return (
            f"lowers the mean probability of the training labels from {before:.2f} to {after:.2f}. "
            "Try laplace_last, another `link`, or a `prior_scale` below 1, on held-out rows."
        )
    return None


@torch.inference_mode(False)
def from_torch(
    net: nn.Module,
    x: Any,
    y: Any = None,
    *,
    method: str = "laplace_subnet",
    task: str = "regression",
    seed: int = 0,
    device: Device | None = None,
    **settings: Any,
) -> Model:
    """Fit a Laplace method to a trained module, with the prior and the noise from the evidence.

    x and y are the training data as the module takes them. Or x is a DataLoader of (x, y) pairs.
    With `task="classification"`, the module returns logits and y holds labels from 0.
    The module is copied and left as it was. The device is the module's by default.
    """
    chosen, place = _settings(method, task, settings), _device_for(net, device)
    source = x if y is None else [(x, y)]
    if isinstance(source, Iterator):
        raise LapexError(READ_AGAIN)
    if (batch := next(iter(source), None)) is None:
        raise LapexError("x and y have no rows.")
    header = {
        "method": method,
        "seed": whole_number(seed, "The seed"),
        "settings": chosen.for_header(),
        **_describe(copied(net, place), *_pair(batch), chosen.classifies),
    }
    model = TorchModel(header, place, net)
    batches = _Batches(model, source)
    rows = sum(len(inputs) for inputs, _ in batches)
    model._laplace("from_torch").fit_batches(batches, rows)
    model._note_evidence(rows)
    if chosen.classifies and (warning := _classifier_warning(model, *next(iter(batches)))):
        warnings.warn(f"{method} {warning}", stacklevel=3)
    header["signature"] = model._signature().tolist()
    return model
