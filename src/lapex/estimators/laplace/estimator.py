"""The Laplace methods (thesis section 3.1): train to the MAP weights, then fit a posterior."""

from typing import ClassVar

import torch
from torch import Tensor

from lapex.estimators.base import Estimator
from lapex.estimators.calibration import Calibration, HeldOutRows, calibrate
from lapex.estimators.forecast import MemberForecast
from lapex.estimators.laplace.approximation import LaplaceApproximation
from lapex.estimators.laplace.likelihoods import Gaussian, Likelihood, Softmax
from lapex.estimators.laplace.posterior import Labelled
from lapex.estimators.predictive import Predictive
from lapex.estimators.settings import EstimatorSettings
from lapex.networks.heads import GaussianHeads
from lapex.networks.validation import HeldOut
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime

MOST_CHANGED_LABELS = 0.1
ENOUGH_HELD_OUT_ROWS = 1000
"""Each fold needs a posterior of its own, so calibration takes folds only until it has these."""


class Laplace(LaplaceApproximation, Estimator):
    covering: ClassVar[str]
    is_sampled: ClassVar[bool] = False

    def __init__(
        self, inputs: int, outputs: int, settings: EstimatorSettings, runtime: Runtime
    ) -> None:
        Estimator.__init__(self, inputs, outputs, settings, runtime)
        # `prior_scale` applies once, to the prior that the evidence picks.
        self.trainer.settings = settings.model_copy(update={"prior_scale": 1.0})
        likelihood: Likelihood = Softmax()
        if isinstance(self.heads, GaussianHeads):
            likelihood = Gaussian(self.heads, settings.curvature_weighted)
        LaplaceApproximation.__init__(
            self, self.network, outputs, likelihood, settings, runtime, *self.way
        )

    @property
    def way(self) -> tuple[str, bool]:
        """Which weights the posterior covers, and whether they are sampled."""
        return self.covering, self.is_sampled

    def fit(self, x: Tensor, y: Tensor, loops: Loops) -> None:
        if loops.first("check memory"):  # fail before any time is spent on training
            self.unfitted_posterior(self.choose(), len(x)).curvature.check_memory()
        super().fit(x, y, loops)
        for _ in loops.range("posterior", 1):
            self.fit_posterior(x, y)

    def fit_posterior(self, x: Tensor, y: Tensor) -> None:
        self.fit_batches([Labelled(x, y, self.rows_of(x).counts)], len(x))

    def calibration(self, x: Tensor, y: Tensor) -> Calibration | None:
        if not (self.held_out and self.settings.calibrate):
            return super().calibration(x, y)
        if self.sampled or self.settings.classifies:
            return calibrate(self._on_folds(x, y, self.held_out), self.settings.task)
        return calibrate(self._left_out(x, y, self.held_out), self.settings.task)

    def _left_out(self, x: Tensor, y: Tensor, held_out: HeldOut) -> list[HeldOutRows]:
        """A linearised regressor needs no further posterior. Its own can leave each row out."""
        rows, replicas = held_out.rows, len(held_out.errors)
        epistemic, counts = self.left_out_epistemic(x[rows]), self.rows_of(x).counts_of(rows)
        shares = (torch.ones_like(rows) if counts is None else counts) / replicas
        found = []
        for errors, variances in zip(held_out.errors, held_out.variances, strict=True):
            predictive = Predictive((y[rows] + errors)[None], variances[None], epistemic)
            found.append(HeldOutRows(MemberForecast(predictive, classifies=False), y[rows], shares))
        return found

    def _on_folds(self, x: Tensor, y: Tensor, held_out: HeldOut) -> list[HeldOutRows]:
        """Fit a posterior around one pilot network of each fold, and predict that fold."""
        rows, found = self.rows_of(x), list[HeldOutRows]()
        for fold in reversed(held_out.folds()):  # in time, the last fold is most like the future
            network = self.network.with_weights(fold.weights[:1])
            pilot = LaplaceApproximation(
                network, self.outputs, self.likelihood, self.settings, self.runtime, *self.way
            )
            trained = Labelled(x[fold.trained], y[fold.trained], rows.counts_of(fold.trained))
            pilot.fit_batches([trained], len(trained.x))
            forecast = pilot.forecast(x[fold.scored])
            found.append(HeldOutRows(forecast, y[fold.scored], rows.counts_of(fold.scored)))
            if sum(len(part.y) for part in found) >= ENOUGH_HELD_OUT_ROWS:
                break
        return found

    def left_out_epistemic(self, x: Tensor) -> Tensor:
        """In a linear model, leaving a row out divides its variance by 1 − its leverage."""
        output, variance = self.posterior.linearised(x)
        variance = variance / self.settings.temperature  # else the noise correction undoes it
        leverage = variance / self.noise_variance(output)
        return variance / (1 - leverage).clamp(min=0.01).to(variance.dtype)

    def _fit_warning(self, x: Tensor, y: Tensor) -> str | None:
        """Warn if the bridge changes many labels, as it favours classes of low logit variance."""
        if self.sampled or not self.settings.classifies or self.settings.link != "bridge":
            return None
        differs = self.predict(x).mean.argmax(1) != self.network(x)[0].argmax(1)
        if (share := float(differs.double().mean())) <= MOST_CHANGED_LABELS:
            return None
        return (
            f"has a bridge that overrules the network's class on {share:.0%} of the training rows. "
            "Use another `link`, or a posterior over more weights."
        )


class Full(Laplace):
    covering = "full"


class LastLayer(Laplace):
    covering = "last"


class Subnet(Laplace):
    covering = "subnet"


class FullSampled(Full):
    is_sampled = True


class LastLayerSampled(LastLayer):
    is_sampled = True


class SubnetSampled(Subnet):
    is_sampled = True
