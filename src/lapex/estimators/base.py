"""The interface that every study uses: fit on inputs and targets, then predict a distribution."""

import math
from abc import ABC, abstractmethod

import torch
from torch import Tensor

from lapex.estimators.calibration import Calibration
from lapex.estimators.forecast import UNADJUSTED, Forecast, MemberForecast
from lapex.estimators.predictive import Predictive
from lapex.estimators.settings import EstimatorSettings
from lapex.networks.energy import Energy
from lapex.networks.heads import GaussianHeads, Heads, SoftmaxHead
from lapex.networks.mlp import MLP, Masks, OneHeadedMLP
from lapex.networks.training import Trainer
from lapex.networks.validation import (
    PLAIN_ROWS,
    HeldOut,
    TrainingRows,
    fit_correction,
    train_validated,
)
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime


class Estimator(ABC):
    """A method built on networks that are trained to their MAP weights."""

    saved: tuple[str, ...] = ("network",)
    """The attributes that prediction needs, which are stored. See `lapex.support.state`."""
    units_per_output = 1
    training_rows = PLAIN_ROWS
    """Set before `fit` is called."""
    _is_trained = False
    """Whether the network was given weights that were trained on the rows that `fit` will get."""

    def __init__(
        self, inputs: int, outputs: int, settings: EstimatorSettings, runtime: Runtime
    ) -> None:
        self.outputs, self.settings, self.runtime = outputs, settings, runtime
        self.dtype: torch.dtype = getattr(torch, settings.precision)
        kind = self._network_type()
        sizes = (inputs, *settings.hidden, kind.heads * outputs * self.units_per_output)
        self.network = kind.random(
            sizes, settings.activation, self.networks, runtime, self.dtype, settings.initialisation
        )
        gaussian = GaussianHeads(settings.log_variance_range, settings.nll_beta)
        self.heads: Heads = SoftmaxHead() if settings.classifies else gaussian
        self.trainer = Trainer(self.network, self.heads, settings, runtime, self.draw_masks)
        self.held_out: HeldOut | None = None

    def _network_type(self) -> type[MLP]:
        return OneHeadedMLP if self.settings.classifies else MLP

    @property
    def networks(self) -> int:
        """The number of networks to train."""
        return 1

    def draw_masks(self, members: int, rows: int) -> Masks:
        """Draw masks, such as dropout's, that multiply the hidden layers during training."""
        return {}

    def fit(self, x: Tensor, y: Tensor, loops: Loops) -> None:
        """Fit on x (rows, inputs) and y (rows, k). A second call replaces the first's fit."""
        if self._is_trained:
            return
        if self.cross_validates(x):
            self.held_out = train_validated(self.trainer, x, y, self.rows_of(x))
        else:
            self.trainer.fit(x, y, loops, self.rows_of(x).counts)

    def cross_validates(self, x: Tensor) -> bool:
        folds = self.settings.validation_folds
        return bool(folds and len(x) >= 2 * folds)

    def rows_of(self, x: Tensor) -> TrainingRows:
        """A plug-in may fit on other rows than it was given, and nothing is known of those."""
        return self.training_rows if self.training_rows.are_of(x) else PLAIN_ROWS

    def energy(self, x: Tensor, y: Tensor) -> Energy:
        parts = self.network, self.heads, self.settings, self.runtime
        return Energy(*parts, x, y, counts=self.rows_of(x).counts)

    def calibration(self, x: Tensor, y: Tensor) -> Calibration | None:
        """What the inner folds say of the finished fit on x and y, if there were any folds."""
        if not self.held_out or self.settings.classifies:
            return None
        rows = self.held_out.rows
        errors, variances, epistemic = self.on_new_rows(x[rows], self.held_out)
        counts = self.rows_of(x).counts_of(rows.repeat(len(errors) // len(rows)))
        correction = fit_correction(errors, variances, epistemic, counts)
        return Calibration(UNADJUSTED, correction, math.nan)

    def on_new_rows(self, x: Tensor, held_out: HeldOut) -> tuple[Tensor, Tensor, Tensor]:
        """Estimate the errors, aleatoric and epistemic variances (n, k) if x were unseen data."""
        epistemic = self.left_out_epistemic(x).expand_as(held_out.errors).flatten(0, 1)
        return held_out.errors.flatten(0, 1), held_out.variances.flatten(0, 1), epistemic

    def left_out_epistemic(self, x: Tensor) -> Tensor:
        """The epistemic variance at each training row, had that row been left out."""
        return self.predict(x).epistemic

    def _fit_warning(self, x: Tensor, y: Tensor) -> str | None:
        """Check the fit on these training rows for a known failure. Describe it and its remedy."""
        return None

    def _predict_for_sampling(self, x: Tensor) -> Predictive:
        """Return a prediction that is only valid for `sample`, and may be cheaper to compute."""
        return self.predict(x)

    def forecast(self, x: Tensor) -> Forecast:
        """The prediction at x, in a form that calibration can adjust."""
        return MemberForecast(self.predict(x), self.settings.classifies)

    @abstractmethod
    def predict(self, x: Tensor) -> Predictive:
        """The distribution of the targets at x (rows, inputs)."""
