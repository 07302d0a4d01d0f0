"""A Laplace posterior around a user's trained module."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from lapex import records
from lapex.api import module_inputs, module_targets
from lapex.api.arguments import Device, device_for
from lapex.api.headers import ModuleHeader
from lapex.api.loaders import each_row_once, is_loader
from lapex.api.model import Model, Moments, Rows, one_at_a_time, same_positions
from lapex.api.predictions import ModuleClassPrediction, MultilabelPrediction
from lapex.estimators.calibration import HeldOutRows
from lapex.estimators.laplace.approximation import LaplaceApproximation
from lapex.estimators.laplace.likelihoods import Bernoulli, Gaussian, Likelihood, Softmax
from lapex.estimators.laplace.modules.arguments import Arguments
from lapex.estimators.laplace.modules.head import LINEAR_HEAD, HeadNetwork
from lapex.estimators.laplace.modules.inspection import alike
from lapex.estimators.laplace.modules.network import WHOLE_MODULE, ModuleNetwork
from lapex.estimators.laplace.modules.runner import Runner, copied
from lapex.estimators.laplace.posterior import Labelled
from lapex.estimators.scaled import Predictor, Scaler
from lapex.networks.heads import GaussianHeads
from lapex.support import state
from lapex.support.errors import LapexError
from lapex.user_data.arrays import as_pandas, as_targets, select_targets

LIKELIHOODS: dict[str, Likelihood] = {
    "regression": Gaussian(),
    "heteroscedastic": Gaussian(GaussianHeads(None), is_weighted=True),
    "classification": Softmax(),
    "multilabel": Bernoulli(),
}
MODULE_TENSORS = "estimator.network."
"""The prefix of the names under which a file holds the module's tensors."""
HELD_OUT_POSITIONS = 4096
"""Calibration keeps at most so many of the pixels or tokens of a batch, picked at random."""
NOT_THE_MODULE = "The module isn't the one that was saved."


class TorchModel(Model):
    """It holds its own copy of the module, so further training of the original has no effect."""

    _kind = "torch_model"
    _header: ModuleHeader

    __deepcopy__ = None  # type: ignore[assignment]  # `copied` must copy the module

    @torch.inference_mode(False)
    def __init__(
        self, header: ModuleHeader | dict[str, Any], device: Device, module: nn.Module | Runner
    ) -> None:
        """A module is copied. A runner already has its copy."""
        super().__init__(header := ModuleHeader.model_validate(header), device)
        runner = (
            module if isinstance(module, Runner) else Runner(copied(module, self._runtime.device))
        )
        if header.has_indices is not None:
            runner.casts = ["indices" if header.has_indices else "all"]
        layout, units = header.output_layout, Scaler(header.module.outputs, runner.device)
        self._network: HeadNetwork | ModuleNetwork
        if header.head:
            self._network = HeadNetwork(runner, header.module, layout, units, header.head)
        else:
            self._network = ModuleNetwork(runner, header.module, layout, units)
        approximation = LaplaceApproximation(
            self._network,
            header.module.outputs,
            LIKELIHOODS[layout.task],
            header.settings,
            self._runtime,
            covers=header.method.split("_")[1],
            sampled=header.method.endswith("_mc"),
            kind=LINEAR_HEAD if header.head else WHOLE_MODULE,
        )
        self._scaled = Predictor(header.method, approximation, layout.task)
        self._scaled.targets = units

    def _arguments(self, header: dict[str, Any]) -> tuple[Any, ...]:
        # The module is pickled after the lock is released, when another thread may be using it.
        module = copied(self._network.runner.module, self._runtime.device)
        return *super()._arguments(header), module

    def __repr__(self) -> str:
        module = self._network.runner.module
        return f"<lapex.Model {self._header.method} of a {type(module).__name__}>"

    def _module_arguments(self, x: Any) -> Arguments:
        header = self._header
        if not module_inputs.is_one_input(x):
            return module_inputs.several_inputs(x)
        inputs = module_inputs.one_input(x, header.columns, header.input_type)
        if inputs.ndim == 1 and header.row_shape == (1,):
            inputs = inputs[:, None]
        if header.row_shape is not None and inputs.ndim != len(header.row_shape) + 1:
            raise LapexError(
                f"x has the shape {tuple(inputs.shape)}. Its first axis must count the rows, and "
                f"each training row had the shape {header.row_shape}."
            )
        return Arguments((inputs,), {}, len(inputs))

    def _pairs(self, x: Any, y: Any, is_labelled: bool) -> Iterator[tuple[Arguments, Any]]:
        """Each batch's arguments and unchecked targets. Batches without rows are left out."""
        pairs: Iterable[tuple[Any, Any]] = [(x, y)]
        if y is None and (is_labelled or is_loader(x)):
            count = self._header.positional_inputs
            pairs = (module_inputs.split_batch(batch, count) for batch in batches_of(x))
        for inputs, targets in pairs:
            if is_labelled and targets is None:
                raise LapexError(NO_TARGETS)
            if len(arguments := self._module_arguments(inputs)):
                yield arguments, targets

    def _encoded(self, arguments: Arguments) -> Rows:
        values, positions = self._network.encode(arguments)
        return Rows(values, len(arguments), positions)

    def _batches(self, x: Any) -> Iterator[Rows]:
        return (self._encoded(arguments) for arguments, _ in self._pairs(x, None, False))

    def _all_rows(self, x: Any) -> Rows:
        batches, positions = list(self._batches(x)), None
        for rows in batches:
            positions = same_positions(positions, rows)
        values = self._network.joined([rows.values for rows in batches]) if batches else None
        return Rows(values, sum(rows.length for rows in batches), positions or ())

    def _labelled(self, x: Any, y: Any, network: Any = None) -> Iterator[Labelled]:
        """`network` is the one that will take the rows, if that isn't the model's own."""
        network, start = network or self._network, 0
        try:
            for arguments, given in self._pairs(x, y, True):
                values, positions = network.encode(arguments)
                if positions and not start and self._header.module.outputs > 2:
                    tokens = arguments.keywords.get("input_ids", arguments.tensors()[0])
                    module_targets.refuse_unshifted(tokens, given, self._header.ignored_label)
                targets = self._targets(given, (len(arguments), *positions))
                counts = targets.sum(-1) if self._scaled.task == "classification" else None
                if not isinstance(values, Tensor):
                    yield Labelled(values, targets, counts)
                elif counts is None or counts.all():  # a head has a row for each position
                    yield Labelled(values, targets.flatten(0, -2))
                else:
                    yield Labelled(values[counts.flatten() > 0], targets[counts > 0])
                start += len(arguments)
        except LapexError as error:
            raise LapexError(
                f"In the batch from row {start}: {error}" if start else error
            ) from None

    def _targets(self, y: Any, shape: tuple[int, ...]) -> Tensor:
        """(rows, *positions, k), for the `shape` of the rows and their positions."""
        header, task = self._header, self._scaled.task
        outputs, axis = header.module.outputs, header.output_layout.class_axis
        y = select_targets(as_pandas(y), header.target_names)
        if task == "classification":
            values = module_targets.class_targets(y, shape, outputs, axis, header.ignored_label)
        elif task == "multilabel":
            values = module_targets.label_targets(y, shape, outputs, axis)
        else:
            values = torch.tensor(as_targets(y, shape[0], header.target_shape))
        return self._scaled.targets(values.to(self._runtime.device))

    def _held_out(self, batches: Iterator[Labelled]) -> list[HeldOutRows]:
        """Join a head's batches, so that the search for the temperature has few, large ones."""
        if not self._header.head:
            return super()._held_out(batches)
        generator, inputs, targets = torch.Generator().manual_seed(0), [], []
        for x, y, _ in batches:
            if self._header.output_layout.class_axis is not None:
                kept = torch.randperm(len(x), generator=generator)[:HELD_OUT_POSITIONS]
                x, y = x[kept], y[kept]
            inputs.append(x)
            targets.append(y)
        joined = [Labelled(torch.cat(inputs), torch.cat(targets))] if inputs else []
        return super()._held_out(iter(joined))

    def _shaped(self, values: np.ndarray, rows: Rows) -> np.ndarray:
        if (axis := self._header.output_layout.class_axis) is None:
            return super()._shaped(values, rows)
        return np.moveaxis(values.reshape(rows.length, *rows.positions, values.shape[1]), -1, axis)

    def _of_labels(self, moments: Moments, rows: Rows) -> Any:
        if self._scaled.task == "multilabel":
            arrays = (self._shaped(part, rows) for part in moments)
            return MultilabelPrediction(*arrays)._with_names(self._header.target_names)
        header, shape = self._header, (rows.length, *rows.positions)
        return ModuleClassPrediction(
            self._shaped(moments.mean, rows),
            moments.aleatoric[:, 0].reshape(shape),
            moments.epistemic[:, 0].reshape(shape),
            np.arange(header.module.outputs),
            header.output_layout.class_axis or 1,
            header.ignored_label,
        )

    @one_at_a_time
    def save(self, path: records.PathLike, *, weights: bool = True) -> None:
        """Write one file, which `lapex.load` opens without running any code from it.

        With `weights=False` it holds only the posterior, and `load` needs the trained module.
        """
        record = self._record()
        if not weights:
            record.header["weights_digest"] = _digest(self._network.tensors)
            kept = (name for name in record.arrays if not name.startswith(MODULE_TENSORS))
            record.arrays = {name: record.arrays[name] for name in kept}
        records.write(path, record)

    @classmethod
    def _opened(cls, record: records.Record, module: nn.Module, device: Device | None) -> Self:
        header, arrays = ModuleHeader.model_validate(record.header), record.arrays
        runner = Runner(copied(module, place := device_for(module, device)))
        _check_architecture(header, runner.module)
        model = cls(header.model_copy(update={"weights_digest": None}), place, runner)
        if header.weights_digest:
            if _digest(model._network.tensors) != header.weights_digest:
                raise LapexError(
                    f"{NOT_THE_MODULE} The file was saved with weights=False, so the module must "
                    "have the weights that the posterior was fitted to."
                )
            arrays = arrays | state.capture(model._network, MODULE_TENSORS)
        model.__setstate__(arrays)
        if header.signature and not alike(model._signature(), torch.tensor(header.signature)):
            raise LapexError(
                f"{NOT_THE_MODULE} Its weights have the same shapes, but it computes something "
                "else with them. Are its activations the same?"
            )
        return model

    def _signature(self) -> Tensor:
        """The output for the rows with which version 1 of the format recognises its module."""
        shape, generator = (4, *(self._header.row_shape or ())), torch.Generator().manual_seed(0)
        rows = torch.rand(shape, generator=generator)
        rows = rows.round().long() if self._header.has_indices else rows
        return self._network(self._all_rows(rows).values)[0].cpu()


NO_TARGETS = (
    "Without y, x must be a Dataset or a DataLoader whose batches are pairs (x, y), or mappings "
    f"with the targets under one of {', '.join(module_inputs.TARGET_KEYS)}."
)


def batches_of(source: Any) -> Iterable[Any]:
    """The batches of a Dataset, a loader or a list. A mapping is one batch."""
    if isinstance(source, Mapping):
        return [source]
    is_list_of_batches = isinstance(source, list | tuple) and all(
        isinstance(batch, tuple | list | Mapping) for batch in source
    )
    if not (is_loader(source) or is_list_of_batches):
        raise LapexError(NO_TARGETS)
    return each_row_once(source)


def tensor_names(module: nn.Module) -> list[str]:
    named = (*module.named_parameters(), *module.named_buffers())
    return [f"{name} {tuple(tensor.shape)}" for name, tensor in named]


def activation_names(module: nn.Module) -> dict[str, str]:
    """The class of each of torch's activation and pooling layers in the module, by its name."""
    known = {*nn.modules.activation.__all__, *nn.modules.pooling.__all__}
    classes = {
        name: getattr(layer, "original_name", type(layer).__name__)
        for name, layer in module.named_modules()
    }
    return {name: kind for name, kind in classes.items() if kind in known}


def _check_architecture(header: ModuleHeader, module: nn.Module) -> None:
    for saved, given in zip_longest(header.tensors, tensor_names(module)):
        if saved != given:
            raise LapexError(
                f"{NOT_THE_MODULE} It has {given or 'nothing'} where the saved one has "
                f"{saved or 'nothing'}."
            )
    for name, kind in activation_names(module).items():
        if header.activations.get(name, kind) != kind:
            raise LapexError(
                f"{NOT_THE_MODULE} Its activations differ: '{name}' is a {kind}, and the saved one "
                f"is a {header.activations[name]}."
            )


def _digest(tensors: list[Tensor]) -> str:
    digest = hashlib.sha256()
    for tensor in tensors:
        digest.update(tensor.numpy(force=True).tobytes())
    return digest.hexdigest()
