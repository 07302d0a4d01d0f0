"""A fitted method, and all that can be asked of it."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import wraps
from typing import Any, ClassVar, Concatenate, NamedTuple, ParamSpec, Self, TypeVar

import numpy as np
import torch
from torch import Tensor

from lapex import records
from lapex.api.arguments import Device, whole_number
from lapex.api.headers import Header
from lapex.api.predictions import LogNormalPrediction, Prediction
from lapex.estimators import joint
from lapex.estimators.calibration import HeldOutRows, calibrate
from lapex.estimators.laplace.approximation import LaplaceApproximation
from lapex.estimators.laplace.curvature.base import blocks
from lapex.estimators.laplace.posterior import Labelled
from lapex.estimators.scaled import Predictor
from lapex.metrics import log_normal
from lapex.support import state
from lapex.support.errors import LapexError, Overflow
from lapex.support.memory import require_memory
from lapex.support.randomness import stream_seed
from lapex.support.registry import LAPLACE_METHODS, METHODS
from lapex.support.runtime import Runtime

PREDICTION_ROWS = 2048

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
AnyModel = TypeVar("AnyModel", bound="Model")


def one_at_a_time(
    method: Callable[Concatenate[AnyModel, Parameters], Result],
) -> Callable[Concatenate[AnyModel, Parameters], Result]:
    """Let threads share a model. Its calls use one random stream, and some move its weights."""

    @wraps(method)
    def locked(model: AnyModel, /, *given: Parameters.args, **named: Parameters.kwargs) -> Result:
        with model._lock:
            return method(model, *given, **named)

    return locked


class Rows(NamedTuple):
    """Inputs in the form that the method takes."""

    values: Any
    length: int
    positions: tuple[int, ...] = ()
    """The shape of the pixels or tokens in a row, if there is a prediction for each."""


class Moments(NamedTuple):
    """Predictions in the units of y, with a row for each row and position."""

    mean: np.ndarray
    aleatoric: np.ndarray
    epistemic: np.ndarray


class Model(ABC):
    """A fitted method. Get one from `lapex.fit`, `lapex.from_torch` or `lapex.load`."""

    _kind: ClassVar[str]
    _scaled: Predictor

    def __init__(self, header: Header, device: Device) -> None:
        self._header, self._lock = header, threading.RLock()
        self._runtime = Runtime(stream_seed(header.seed, "fit"), torch.device(device))
        self._prediction_seed = stream_seed(header.seed, "predict")

    @abstractmethod
    def _batches(self, x: Any) -> Iterator[Rows]:
        """Check and convert x, one batch after another."""

    @abstractmethod
    def _all_rows(self, x: Any) -> Rows:
        """Check and convert x as a whole."""

    @abstractmethod
    def _labelled(self, x: Any, y: Any) -> Iterator[Labelled]:
        """Check and convert x and y. The targets are standardised, or one-hot."""

    @abstractmethod
    def _of_labels(self, moments: Moments, rows: Rows) -> Any:
        """The prediction of a model whose targets are labels."""

    @property
    def _is_logged(self) -> np.ndarray:
        """For each target, whether the network models its logarithm."""
        return np.array(self._header.logged_targets or [False] * len(self._scaled.targets.scale))

    @property
    def _has_labels(self) -> bool:
        return self._scaled.task in ("classification", "multilabel")

    @one_at_a_time
    def predict(self, x: Any) -> Any:
        """Return a `Prediction` for the rows of x, or a `ClassPrediction` for a classifier.

        If both x and the training inputs have column names, columns are matched by name.
        """
        parts, count, positions = list[Moments](), 0, None
        for rows in self._batches(x):
            self._runtime.generator.manual_seed(self._prediction_seed)
            positions = same_positions(positions, rows)
            for block in blocks(len(rows.values), PREDICTION_ROWS):
                parts.append(self._moments(rows.values[block]))
            count += rows.length
        empty = Moments(*np.empty((3, 0, len(self._scaled.targets.scale))))
        joined = Moments(*map(np.concatenate, zip(*parts or [empty], strict=True)))
        return self._prediction(joined, Rows(None, count, positions or ()))

    def _moments(self, values: Any) -> Moments:
        predictive, targets = self._scaled.predict(values), self._scaled.targets
        mean, aleatoric, epistemic = predictive.mean, predictive.aleatoric, predictive.epistemic
        if not self._has_labels:
            variance = targets.scale**2
            mean, aleatoric, epistemic = (
                targets.invert(mean),
                aleatoric * variance,
                epistemic * variance,
            )
        arrays = (
            part.numpy(force=True).astype(np.float64) for part in (mean, aleatoric, epistemic)
        )
        if self._has_labels:
            return Moments(*arrays)
        return Moments(*np.broadcast_arrays(*arrays))

    def _prediction(self, moments: Moments, rows: Rows) -> Any:
        if self._header.logged_targets:
            moments = Moments(*log_normal.in_units(np.array(moments), self._is_logged))
        is_finite = np.isfinite(moments.mean + moments.aleatoric + moments.epistemic)
        if not is_finite.all():
            raise Overflow(int(is_finite.reshape(rows.length, -1).all(1).argmin()))
        if self._has_labels:
            return self._of_labels(moments, rows)
        shape = self._header.target_shape
        mean, aleatoric, epistemic = (part.reshape(rows.length, *shape) for part in moments)
        names = self._header.target_names
        if self._header.logged_targets:
            is_logged = self._is_logged.reshape(shape)
            return LogNormalPrediction(mean, aleatoric, epistemic, is_logged)._with_names(names)
        return Prediction(mean, aleatoric, epistemic)._with_names(names)

    @one_at_a_time
    def calibrate(self, x: Any, y: Any = None) -> Self:
        """Fit the uncertainty to rows that the network hasn't seen, in place. Returns the model.

        It picks the posterior's scale, and the noise or a classifier's temperature, by the NLL of
        these rows. It replaces any earlier calibration.
        """
        self._runtime.generator.manual_seed(self._prediction_seed)
        held_out = self._held_out(self._labelled(x, y))
        is_classifier = self._scaled.task == "classification"  # whose ignored labels are zeros
        rows = sum(int(part.y.any(1).sum()) if is_classifier else len(part.y) for part in held_out)
        if rows < 2:
            raise LapexError(f"Calibration needs at least two held-out rows, and it has {rows}.")
        self._scaled.use(calibrate(held_out, self._scaled.task))
        return self

    def _held_out(self, batches: Iterator[Labelled]) -> list[HeldOutRows]:
        return [
            HeldOutRows(self._scaled.forecast(x[rows]), y[rows].flatten(0, -2))
            for x, y, _ in batches
            for rows in blocks(len(x), PREDICTION_ROWS)
        ]

    @one_at_a_time
    def sample(self, x: Any, n: int = 1, *, seed: int = 0) -> np.ndarray:
        """Draw n functions, without noise, and return their values at x: (n, rows, ...).

        A classifier's values are probabilities, and a logged target's are its medians.
        A seed draws the same functions for every x.
        """
        rows, runtime = self._joint_rows(x, "sample"), self._stream(seed, "sample")
        draws = joint.sample(self._scaled, rows.values, whole_number(n, "n", 1), runtime)
        values = self._scaled.targets.invert(draws.double()).numpy(force=True)
        np.exp(values, out=values, where=self._is_logged)
        return np.stack([self._shaped(draw, rows) for draw in values])

    def _shaped(self, values: np.ndarray, rows: Rows) -> np.ndarray:
        """Give values (rows · positions, k) the shape of the model's output."""
        return values.reshape(rows.length, *self._header.target_shape)

    @one_at_a_time
    def covariance(self, x: Any) -> np.ndarray:
        """The covariance of the function between the rows of x, without noise.

        It is (rows, rows), or (rows, k, rows, k) if y had k columns. Its diagonal is `epistemic`.
        """
        if self._has_labels:
            raise LapexError("A classifier has no `covariance`. Use `sample` for joint draws.")
        if self._is_logged.any():
            raise LapexError(
                "A target in `log=` has no `covariance`. Use `sample` for joint draws."
            )
        rows, scale = self._joint_rows(x, "covariance"), self._scaled.targets.scale
        values = joint.covariance(self._scaled, rows.values) * scale[:, None, None] * scale
        return values.numpy(force=True).reshape((rows.length, *self._header.target_shape) * 2)

    @one_at_a_time
    def select(self, pool: Any, k: int) -> np.ndarray:
        """The positions of the k rows of the pool that are best labelled next, as one batch."""
        rows, count = self._joint_rows(pool, "select"), whole_number(k, "k", 0)
        if count > rows.length:
            raise LapexError(f"k is {count}, and the pool has only {rows.length} rows.")
        runtime = self._stream(self._header.seed, "select")
        positions = int(np.prod(rows.positions))
        found = joint.select(
            self._scaled, joint.Pool(rows.values, rows.length, positions), count, runtime
        )
        return np.array(found, int)

    @one_at_a_time
    def update(self, x: Any, y: Any = None) -> Self:
        """Condition Laplace's posterior on new rows, in place, and return the model.

        The network isn't trained again. Its linearisation, the prior and the noise stay fixed.
        If both y and the training targets have column names, columns are matched by name.
        """
        laplace = self._laplace("update")
        batches = [batch for batch in self._labelled(x, y) if len(batch.x)]
        noises = [self._noise_for_update(laplace, batch) for batch in batches]
        self._runtime.generator.manual_seed(stream_seed(self._header.seed, "update"))
        for (inputs, targets, _), noise in zip(batches, noises, strict=True):
            inputs, targets = self._scaled.standardise(inputs), targets.flatten(0, -2)
            gained = laplace.update(inputs, targets, noise, self._scaled.adjustment)
            if (evidence := self._header.log_evidence) is not None:
                evidence += self._in_units_of_y(gained, targets)
                self._header = self._header.model_copy(update={"log_evidence": evidence})
        return self

    def _noise_for_update(self, laplace: LaplaceApproximation, batch: Labelled) -> Tensor | None:
        """Check that the update is possible, before anything is changed."""
        size = len(laplace.indices)
        kept = sum(part.numel() for part in laplace.updates)
        needed = 64 * size * batch.y.numel() + 16 * kept
        require_memory(needed, self._runtime.device, "This update", "Pass fewer rows at a time.")
        parts = blocks(len(batch.x), PREDICTION_ROWS)
        predictions = [self._scaled.predict(batch.x[rows]) for rows in parts]
        joint.refuse_overflow(torch.cat([p.mean + p.epistemic for p in predictions]).T)
        return None if self._has_labels else torch.cat([p.aleatoric for p in predictions])

    @property
    def log_evidence(self) -> float:
        """Laplace's estimate of log p(y | x) on the training rows, in the units of y."""
        self._laplace("log_evidence", _Unavailable)
        if self._header.log_evidence is None:
            raise _Unavailable("This model was saved without its evidence. Fit it again.")
        return self._header.log_evidence

    @property
    def diagnostics(self) -> dict[str, float]:
        """HMC's R-hat, effective sample size and acceptance rate. Other methods have none."""
        return dict(getattr(self._scaled.estimator, "chain_diagnostics", {}))

    @one_at_a_time
    def save(self, path: records.PathLike) -> None:
        """Write one file, which `lapex.load` opens without running any code from it."""
        records.write(path, self._record())

    def _record(self) -> records.Record:
        header = self._header.model_copy(update={"adjustment": self._scaled.adjustment})
        return records.Record(self._kind, header.model_dump(), state.capture(self._scaled))

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    @one_at_a_time
    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = object.__new__(type(self))
        memo[id(self._lock)] = threading.RLock()
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    @one_at_a_time
    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds what `save` writes. A copy also keeps a plug-in's other attributes."""
        record = self._record()
        return type(self), self._arguments(record.header), record.arrays

    def _arguments(self, header: dict[str, Any]) -> tuple[Any, ...]:
        return header, self._runtime.device

    @torch.inference_mode(False)
    def __setstate__(self, arrays: records.Arrays) -> None:
        state.restore(self._scaled, arrays, self._runtime.device)
        self._scaled.adjustment = self._header.adjustment

    def _note_evidence(self, rows: float, logged_sum: float = 0) -> None:
        """`logged_sum` is the sum of the logarithms of the targets that are in `log=`."""
        if isinstance(estimator := self._scaled.estimator, LaplaceApproximation):
            units = rows * float(self._scaled.targets.scale.log().sum()) + logged_sum
            evidence = float(estimator.log_evidence) - units
            self._header = self._header.model_copy(update={"log_evidence": evidence})

    def _in_units_of_y(self, log_density: Tensor, targets: Tensor) -> float:
        """Convert the log density of these standardised targets."""
        scaler = self._scaled.targets
        if self._header.logged_targets:
            log_density = log_density - scaler.invert(targets)[:, self._is_logged].sum()
        return float(log_density - len(targets) * scaler.scale.log().sum())

    def _stream(self, seed: int, name: str) -> Runtime:
        return Runtime(stream_seed(whole_number(seed, "The seed"), name), self._runtime.device)

    def _laplace(self, wanted: str, error: type[LapexError] = LapexError) -> LaplaceApproximation:
        if not isinstance(self._scaled.estimator, LaplaceApproximation):
            raise error(self._lacks(wanted, LAPLACE_METHODS))
        return self._scaled.estimator

    def _joint_rows(self, x: Any, wanted: str) -> Rows:
        """Check that the method has functions that are the same for all rows, and convert x."""
        is_laplace = isinstance(self._scaled.estimator, LaplaceApproximation)
        if not (is_laplace or METHODS[self._header.method].is_joint):
            raise LapexError(self._lacks(wanted, [n for n, e in METHODS.items() if e.is_joint]))
        if self._header.settings.test_noise:
            raise LapexError(f"`{wanted}` needs a model that was fitted without `test_noise`.")
        if not (rows := self._all_rows(x)).length:
            raise LapexError(f"`{wanted}` needs at least one row.")
        return rows

    def _lacks(self, wanted: str, methods: list[str]) -> str:
        return f"{self._header.method} has no `{wanted}`. These do: {', '.join(methods)}."


def same_positions(earlier: tuple[int, ...] | None, rows: Rows) -> tuple[int, ...]:
    """The batch's positions. One array holds all batches, so any earlier one must have the same."""
    if earlier not in (None, rows.positions):
        raise LapexError(
            f"One batch has outputs at {earlier} positions, and another at {rows.positions}. Pad "
            "them to one size, or pass one batch at a time."
        )
    return rows.positions


class _Unavailable(LapexError, AttributeError):
    """For a property, so that `hasattr` and `inspect.getmembers` work on every model."""
