"""A fitted method, and all that can be asked of it."""

from copy import deepcopy
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from lapex import records, state
from lapex.api.arguments import Device, whole_number
from lapex.api.predictions import ClassPrediction, LogNormalPrediction, Prediction
from lapex.errors import LapexError
from lapex.estimators import joint
from lapex.estimators.laplace.estimator import Laplace
from lapex.estimators.scaled import ScaledEstimator
from lapex.memory import require_memory
from lapex.metrics import log_normal
from lapex.randomness import stream_seed
from lapex.registry import LAPLACE_METHODS, METHODS
from lapex.runtime import Runtime
from lapex.settings.estimator import EstimatorSettings
from lapex.user_data import encoding, logarithms
from lapex.user_data.arrays import as_matrix, as_pandas, as_targets, class_positions, select_columns

PREDICTION_ROWS = 2048


class Model:
    """A fitted method. Get one from `lapex.fit`, `lapex.from_torch` or `lapex.load`."""

    _kind = "model"

    @torch.inference_mode(False)
    def __init__(self, header: dict[str, Any], device: Device = "cpu") -> None:
        self._header = header
        self._runtime = Runtime(stream_seed(header["seed"], "fit"), torch.device(device))
        self._scaled = self._estimator(EstimatorSettings.from_header(header["settings"]))

    def _estimator(self, settings: EstimatorSettings) -> ScaledEstimator:
        method, inputs = self._header["method"], self._header["inputs"]
        outputs = int(np.prod(self._header["target_shape"]))
        return ScaledEstimator(method, inputs, outputs, settings, self._runtime)

    def __repr__(self) -> str:
        return f"<lapex.Model {self._header['method']}, {self._header['inputs']} inputs>"

    def _inputs(self, x: Any) -> Tensor:
        x = select_columns(as_pandas(x), self._header["columns"])
        inputs = as_matrix(encoding.encode(x, self._header["encoding"], warn=True), "x")
        if inputs.shape[1] != self._header["inputs"]:
            raise LapexError(
                f"x has {inputs.shape[1]} columns, and the model was fitted on "
                f"{self._header['inputs']}. Give it as (rows, columns)."
            )
        return torch.from_numpy(inputs).to(self._runtime.device)

    @property
    def _is_logged(self) -> np.ndarray:
        """For each target, whether the network models its logarithm."""
        unlogged = [False] * len(self._scaled.targets.scale)
        return np.array(self._header.get("logged_targets", unlogged))

    def _targets(self, y: Any, rows: int) -> Tensor:
        """Standardised values (rows, k), or one-hot labels."""
        if classes := self._header.get("classes"):
            positions = class_positions(y, rows, classes)
            values = np.equal.outer(positions, range(len(classes))).astype(np.float64)
        else:
            table = pd.DataFrame(as_targets(y, rows, self._header["target_shape"]))
            values = logarithms.of_columns(table, self._is_logged).to_numpy()
        return self._scaled.targets(torch.tensor(values, device=self._runtime.device))

    def predict(self, x: Any) -> Any:
        """Return a `Prediction` for the rows of x, or a `ClassPrediction` for a classifier.

        If both x and the training inputs have column names, columns are matched by name.
        """
        inputs = self._inputs(x)
        self._runtime.generator.manual_seed(stream_seed(self._header["seed"], "predict"))
        targets, classes = self._scaled.targets, self._header.get("classes")
        moments = np.empty((3, len(inputs), len(targets.scale)))
        for start in range(0, len(inputs), PREDICTION_ROWS):
            rows = slice(start, start + PREDICTION_ROWS)
            predictive = self._scaled.predict(inputs[rows])
            moments[0, rows] = targets.invert(predictive.mean).numpy(force=True)
            moments[1, rows] = (predictive.aleatoric * targets.scale**2).numpy(force=True)
            moments[2, rows] = (predictive.epistemic * targets.scale**2).numpy(force=True)
        if (is_logged := self._is_logged).any():
            moments = log_normal.in_units(moments, is_logged)
        joint.refuse_overflow(torch.from_numpy(moments).mT)
        if classes:
            probabilities = moments[0] / moments[0].sum(1, keepdims=True)
            is_mixed = len(set(map(type, classes))) > 1
            names = np.array(classes, object if is_mixed else None)
            return ClassPrediction(probabilities, moments[1, :, 0], moments[2, :, 0], names)
        shape = self._header["target_shape"]
        mean, aleatoric, epistemic = moments.reshape(3, len(inputs), *shape)
        if is_logged.any():
            return LogNormalPrediction(mean, aleatoric, epistemic, is_logged.reshape(shape))
        return Prediction(mean, aleatoric, epistemic)

    def sample(self, x: Any, n: int = 1, *, seed: int = 0) -> np.ndarray:
        """Draw n functions, without noise, and return their values at x: (n, rows, ...).

        A classifier's values are probabilities, and a logged target's are its medians.
        A seed draws the same functions for every x.
        """
        inputs, runtime = self._joint_inputs(x, "sample"), self._stream(seed, "sample")
        draws = joint.sample(self._scaled, inputs, whole_number(n, "n", 1), runtime)
        values = self._scaled.targets.invert(draws.double()).numpy(force=True)
        np.exp(values, out=values, where=self._is_logged)
        return values.reshape(n, len(inputs), *self._header["target_shape"])

    def covariance(self, x: Any) -> np.ndarray:
        """The covariance of the function between the rows of x, without noise.

        It is (rows, rows), or (rows, k, rows, k) if y had k columns. Its diagonal is `epistemic`.
        """
        if self._header.get("classes"):
            raise LapexError("A classifier has no `covariance`. Use `sample` for joint draws.")
        if self._is_logged.any():
            raise LapexError(
                "A target in `log=` has no `covariance`. Use `sample` for joint draws."
            )
        inputs, scale = self._joint_inputs(x, "covariance"), self._scaled.targets.scale
        values = joint.covariance(self._scaled, inputs) * scale[:, None, None] * scale
        return values.numpy(force=True).reshape((len(inputs), *self._header["target_shape"]) * 2)

    def select(self, pool: Any, k: int) -> np.ndarray:
        """The positions of the k rows of the pool that are best labelled next, as one batch."""
        inputs, count = self._joint_inputs(pool, "select"), whole_number(k, "k", 0)
        if count > len(inputs):
            raise LapexError(f"k is {count}, and the pool has only {len(inputs)} rows.")
        runtime = self._stream(self._header["seed"], "select")
        return np.array(joint.select(self._scaled, inputs, count, runtime), int)

    def update(self, x: Any, y: Any) -> Self:
        """Condition Laplace's posterior on new rows, in place, and return the model.

        The network isn't trained again. Its linearisation, the prior and the noise stay fixed.
        """
        laplace, inputs = self._laplace("update"), self._inputs(x)
        targets = self._targets(y, len(inputs))
        if not len(inputs):
            return self
        seen = len(laplace.updates[1].T) if laplace.updates else 0
        needed = 64 * len(laplace.indices) * (targets.numel() + seen)
        require_memory(needed, inputs.device, "This update", "Pass fewer rows at a time.")
        predictions = [self._scaled.predict(part) for part in inputs.split(PREDICTION_ROWS)]
        joint.refuse_overflow(torch.cat([p.mean + p.epistemic for p in predictions]).T)
        noise = (
            None if laplace.settings.classifies else torch.cat([p.aleatoric for p in predictions])
        )
        self._runtime.generator.manual_seed(stream_seed(self._header["seed"], "update"))
        gained = laplace.update(self._scaled.standardise(inputs), targets, noise)
        if "log_evidence" in self._header:
            total = self.log_evidence + self._in_units_of_y(gained, len(inputs), targets)
            self._header = self._header | {"log_evidence": total}
        return self

    @property
    def log_evidence(self) -> float:
        """Laplace's estimate of log p(y | x) on the training rows, in the units of y."""
        self._laplace("log_evidence", _Unavailable)
        if "log_evidence" not in self._header:
            raise _Unavailable("This model was saved without its evidence. Fit it again.")
        return self._header["log_evidence"]

    @property
    def diagnostics(self) -> dict[str, float]:
        """HMC's R-hat, effective sample size and acceptance rate. Other methods have none."""
        return dict(getattr(self._scaled.estimator, "chain_diagnostics", {}))

    def save(self, path: records.PathLike) -> None:
        """Write one file, which `lapex.load` opens without running any code from it."""
        records.write(path, records.Record(self._kind, self._header, state.capture(self._scaled)))

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds what `save` writes. A copy also keeps a plug-in's other attributes."""
        return type(self), self._arguments(), state.capture(self._scaled)

    def _arguments(self) -> tuple[Any, ...]:
        return self._header, self._runtime.device

    @torch.inference_mode(False)
    def __setstate__(self, arrays: records.Arrays) -> None:
        state.restore(self._scaled, arrays, self._runtime.device)

    def _note_evidence(self, rows: int, targets: Tensor | None = None) -> None:
        if isinstance(estimator := self._scaled.estimator, Laplace):
            evidence = self._in_units_of_y(estimator.log_evidence, rows, targets)
            self._header["log_evidence"] = evidence

    def _in_units_of_y(self, log_density: Tensor, rows: int, targets: Tensor | None) -> float:
        """`targets` are standardised. Only a model with logged targets needs them."""
        scaler = self._scaled.targets
        if targets is not None and self._is_logged.any():
            log_density = log_density - scaler.invert(targets)[:, self._is_logged].sum()
        return float(log_density - rows * scaler.scale.log().sum())

    def _stream(self, seed: int, name: str) -> Runtime:
        return Runtime(stream_seed(whole_number(seed, "The seed"), name), self._runtime.device)

    def _laplace(self, wanted: str, error: type[LapexError] = LapexError) -> Laplace:
        if not isinstance(self._scaled.estimator, Laplace):
            raise error(self._lacks(wanted, LAPLACE_METHODS))
        return self._scaled.estimator

    def _joint_inputs(self, x: Any, wanted: str) -> Tensor:
        """Check that the method has functions that are the same for all rows, and convert x."""
        estimator = self._scaled.estimator
        if not (isinstance(estimator, Laplace) or METHODS[self._header["method"]].is_joint):
            raise LapexError(self._lacks(wanted, [n for n, e in METHODS.items() if e.is_joint]))
        if estimator.settings.test_noise:
            raise LapexError(f"`{wanted}` needs a model that was fitted without `test_noise`.")
        if not len(inputs := self._inputs(x)):
            raise LapexError(f"`{wanted}` needs at least one row.")
        return inputs

    def _lacks(self, wanted: str, methods: list[str]) -> str:
        return f"{self._header['method']} has no `{wanted}`. These do: {', '.join(methods)}."


class _Unavailable(LapexError, AttributeError):
    """For a property, so that `hasattr` and `inspect.getmembers` work on every model."""
