"""An estimator together with the standardisation of its data, and with its calibration."""

import math
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from lapex.estimators.augmented import AugmentedForecast
from lapex.estimators.base import Estimator
from lapex.estimators.calibration import Calibration
from lapex.estimators.forecast import UNADJUSTED, Adjustment, Forecast
from lapex.estimators.predictive import Categorical, Multilabel, Predictive
from lapex.estimators.settings import EstimatorSettings
from lapex.networks.validation import PLAIN_ROWS, TrainingRows
from lapex.support.errors import LapexError
from lapex.support.loops import Loops
from lapex.support.registry import METHODS
from lapex.support.runtime import Runtime

CHECKED_ROWS = 256


class Scaler:
    """Standardises each column. Until `fit` is called, values pass through unchanged."""

    saved = ("centre", "scale")

    def __init__(self, columns: int, device: torch.device) -> None:
        self.centre = torch.zeros(columns, device=device)
        self.scale = torch.ones(columns, device=device)

    def fit(self, values: Tensor, counts: Tensor | None = None) -> None:
        """`counts` says how many times each row counts, if not once."""
        if counts is None:
            spread, self.centre = torch.std_mean(values, 0, correction=0)
        else:
            shares = (counts / counts.sum()).to(values)
            self.centre = shares @ values
            spread = (shares @ (values - self.centre).square()).sqrt()
        varies = spread > 4 * torch.finfo(values.dtype).eps * self.centre.abs()
        self.scale = torch.where(varies, spread, 1.0)

    def __call__(self, values: Tensor) -> Tensor:
        return (values - self.centre) / self.scale

    def invert(self, values: Tensor) -> Tensor:
        return values * self.scale + self.centre


class Predictor:
    """A fitted method, the units of its targets, and its calibration."""

    saved: tuple[str, ...] = ("targets", "estimator", "correction")

    def __init__(self, method: str, estimator: Any, task: str) -> None:
        """`estimator` is an `Estimator`, or a `LaplaceApproximation` around a user's module."""
        self.method, self.estimator, self.task = method, estimator, task
        self.targets = Scaler(estimator.outputs, estimator.runtime.device)
        self.correction = torch.empty(0)
        """The a and c that turn the noise variance v into a·v + c, if held-out rows gave any."""
        self.adjustment = UNADJUSTED
        """A saved model has this in its header."""

    def use(self, calibration: Calibration) -> None:
        self.adjustment, self.correction = calibration.adjustment, calibration.correction

    def standardise(self, x: Any) -> Any:
        return x

    def forecast(self, x: Any) -> Forecast:
        return self.estimator.forecast(self.standardise(x))

    def predict(self, x: Any, adjustment: Adjustment | None = None) -> Predictive:
        """Predict the distribution of the *standardised* targets from unstandardised inputs."""
        found = self.forecast(x).predictive(adjustment or self.adjustment)
        predictive = self._checked(found, len(x))
        if self.task == "classification":
            return Categorical(**vars(predictive))
        if self.task == "multilabel":
            return Multilabel(**vars(predictive))
        return replace(predictive, variances=self.corrected(predictive.variances))

    def corrected(self, variances: Tensor) -> Tensor:
        if not len(self.correction):
            return variances
        scale, floor = self.correction
        return scale * variances + floor

    def _checked(self, found: Predictive, rows: int) -> Predictive:
        return found


class ScaledEstimator(Predictor):
    """One of the methods that train their own networks."""

    saved = ("inputs", *Predictor.saved)
    estimator: Estimator

    def __init__(
        self, method: str, inputs: int, outputs: int, settings: EstimatorSettings, runtime: Runtime
    ) -> None:
        estimator = METHODS[method].load()(inputs, outputs, settings, runtime)
        super().__init__(method, estimator, settings.task)
        self.inputs = Scaler(inputs, runtime.device)

    def fit(self, x: Tensor, y: Tensor, loops: Loops, rows: TrainingRows = PLAIN_ROWS) -> None:
        estimator, settings = self.estimator, self.estimator.settings
        if settings.standardise_inputs:
            self.inputs.fit(x, rows.counts)
        if settings.standardise_targets and not settings.classifies:
            self.targets.fit(y, rows.counts)
        x, y = self.standardise(x), self.targets(y).to(estimator.dtype)
        estimator.training_rows = rows
        estimator.fit(x, y, loops)
        if calibration := estimator.calibration(x, y):
            self.use(calibration)

    def fit_warning(self, x: Tensor, y: Tensor) -> str | None:
        """Return a warning if the method detects a poor fit on a sample of these training rows."""
        rows, dtype = slice(None, None, math.ceil(len(x) / CHECKED_ROWS)), self.estimator.dtype
        x, y = self.inputs(x[rows]), self.targets(y[rows])
        return self.estimator._fit_warning(x.to(dtype), y.to(dtype))

    def sample(self, x: Tensor) -> Tensor:
        """Draw standardised targets once for each row, which may cost less than `predict`."""
        estimator = self.estimator
        if estimator.settings.test_noise or len(self.correction):
            return self.predict(x).sample(estimator.runtime)
        return estimator._predict_for_sampling(self.standardise(x)).sample(estimator.runtime)

    def standardise(self, x: Tensor) -> Tensor:
        return self.inputs(x).to(self.estimator.dtype)

    def forecast(self, x: Tensor) -> Forecast:
        if self.estimator.settings.test_noise:
            return AugmentedForecast(self.estimator, self.standardise(x))
        return super().forecast(x)

    def _checked(self, found: Predictive, rows: int) -> Predictive:
        """Refuse a plug-in's prediction of the wrong shape, which would be averaged wrongly."""
        wanted = rows, self.estimator.outputs
        if not isinstance(found, Predictive):
            raise LapexError(f"{self.method}'s `predict` must return a lapex.Predictive.")
        means, variances, analytic = found.means, found.variances, found.analytic_variance
        if variances.ndim < 3:  # it is shared by the members
            variances = variances[(None,) * (3 - variances.ndim)]
        sizes = zip(variances.shape[1:], wanted, strict=False)
        if means.shape[1:] != wanted or not all(size in (1, full) for size, full in sizes):
            raise LapexError(
                f"{self.method}'s `predict` returns means of shape {tuple(means.shape)} and "
                f"variances of shape {tuple(found.variances.shape)}. Both must have the shape "
                f"(members, rows, outputs), which is (members, {wanted[0]}, {wanted[1]}) here."
            )
        if analytic is not None and analytic.ndim == 1 and len(analytic) > 1:
            raise LapexError(
                f"{self.method}'s `analytic_variance` needs the shape (rows, outputs)."
            )
        return replace(found, variances=variances)
