"""An estimator together with the standardisation of its data and the correction of its noise."""

import math
from dataclasses import replace

import torch
from torch import Tensor

from lapex.errors import LapexError
from lapex.estimators.augmented import augmented
from lapex.estimators.base import Categorical, Estimator, Predictive
from lapex.loops import Loops
from lapex.networks.validation import fit_correction
from lapex.registry import METHODS
from lapex.runtime import Runtime
from lapex.settings.estimator import EstimatorSettings

CHECKED_ROWS = 256


class Scaler:
    """Standardises each column. Until `fit` is called, values pass through unchanged."""

    saved = ("centre", "scale")

    def __init__(self, columns: int, device: torch.device) -> None:
        self.centre = torch.zeros(columns, device=device)
        self.scale = torch.ones(columns, device=device)

    def fit(self, values: Tensor) -> None:
        spread, self.centre = torch.std_mean(values, 0, correction=0)
        varies = spread > 4 * torch.finfo(values.dtype).eps * self.centre.abs()
        self.scale = torch.where(varies, spread, 1.0)

    def __call__(self, values: Tensor) -> Tensor:
        return (values - self.centre) / self.scale

    def invert(self, values: Tensor) -> Tensor:
        return values * self.scale + self.centre


class ScaledEstimator:
    saved = ("inputs", "targets", "estimator", "correction")

    def __init__(
        self, method: str, inputs: int, outputs: int, settings: EstimatorSettings, runtime: Runtime
    ) -> None:
        self.method = method
        self.estimator: Estimator = METHODS[method].load()(inputs, outputs, settings, runtime)
        self.inputs, self.targets = Scaler(inputs, runtime.device), Scaler(outputs, runtime.device)
        self.correction = torch.empty(0)
        """The a and c that turn the variance head's v into a·v + c. Set by cross-validation."""

    def fit(self, x: Tensor, y: Tensor, loops: Loops) -> None:
        settings, dtype = self.estimator.settings, self.estimator.dtype
        if settings.standardise_inputs:
            self.inputs.fit(x)
        if settings.standardise_targets and not settings.classifies:
            self.targets.fit(y)
        x = self.inputs(x).to(dtype)
        self.estimator.fit(x, self.targets(y).to(dtype), loops)
        if (held_out := self.estimator.held_out) and not settings.classifies:
            residuals = self.estimator.on_new_rows(x[held_out.rows], held_out)
            self.correction = fit_correction(*residuals)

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

    def predict(self, x: Tensor) -> Predictive:
        """Predict the distribution of the *standardised* targets from unstandardised inputs."""
        estimator = self.estimator
        x, settings = self.standardise(x), estimator.settings
        predictive = augmented(estimator, x) if settings.test_noise else self._predict_checked(x)
        if settings.classifies:
            return Categorical(**vars(predictive))
        return replace(predictive, variances=self.corrected(predictive.variances))

    def standardise(self, x: Tensor) -> Tensor:
        return self.inputs(x).to(self.estimator.dtype)

    def corrected(self, variances: Tensor) -> Tensor:
        if not len(self.correction):
            return variances
        scale, floor = self.correction
        return scale * variances + floor

    def _predict_checked(self, x: Tensor) -> Predictive:
        """Refuse a plug-in's prediction of the wrong shape, which would be averaged wrongly."""
        found, wanted = self.estimator.predict(x), (len(x), self.estimator.outputs)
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
