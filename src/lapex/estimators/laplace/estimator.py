"""The Laplace methods (MacKay 1992; Daxberger et al. 2021; thesis section 3.1).

Train to the MAP weights, choose which are Bayesian, accumulate their curvature, tune the prior
precision and noise by evidence, and predict by linearisation or from sampled weights.
"""

from abc import abstractmethod
from typing import cast

import torch
from torch import Tensor

from lapex.errors import Diverged
from lapex.estimators.base import Estimator, Predictive
from lapex.estimators.laplace import library
from lapex.estimators.laplace.curvature.diagonal import Diagonal
from lapex.estimators.laplace.links import LINKS
from lapex.estimators.laplace.posterior import Posterior
from lapex.estimators.laplace.sampled import SampledNetworks
from lapex.estimators.laplace.softmax import SoftmaxPosterior
from lapex.estimators.laplace.subset import Subset, mean_weights
from lapex.loops import Loops
from lapex.networks.heads import GaussianHeads
from lapex.runtime import Runtime
from lapex.settings.estimator import EstimatorSettings

MOST_CHANGED_LABELS = 0.1


class Laplace(Estimator):
    saved = (
        *Estimator.saved,
        "rows",
        "indices",
        "factors",
        "deviations",
        "prior_precision",
        "noise",
    )
    sampled = False

    def __init__(
        self, inputs: int, outputs: int, settings: EstimatorSettings, runtime: Runtime
    ) -> None:
        super().__init__(inputs, outputs, settings, runtime)
        # `prior_scale` applies once, to the prior that the evidence picks.
        self.trainer.settings = settings.model_copy(update={"prior_scale": 1.0})
        self.rows = 0
        self.factors: list[Tensor] = []
        self.indices, self.deviations = torch.empty(0), torch.empty(0)
        self.prior_precision, self.noise = torch.empty(0), torch.empty(0)

    @abstractmethod
    def choose(self, data: tuple[Tensor, Tensor] | None = None) -> Subset:
        """Select the weights to be Bayesian. Without data, any subset of the right size will do."""

    @property
    def weighting(self) -> GaussianHeads | None:
        is_weighted = self.settings.curvature_weighted
        return self.heads if is_weighted and isinstance(self.heads, GaussianHeads) else None

    def _posterior(self, subset: Subset) -> Posterior:
        settings = self.settings
        if settings.classifies:
            return SoftmaxPosterior(subset, settings.curvature, rows=self.rows)
        if settings.backend == "laplace_torch":
            return library.LibraryPosterior(subset)
        return Posterior(
            subset, settings.curvature, settings.noise_per_output, self.weighting, self.rows
        )

    def fit(self, x: Tensor, y: Tensor, loops: Loops) -> None:
        if loops.first("check memory"):  # fail before any time is spent on training
            self._posterior(self.choose()).curvature.check_memory()
        super().fit(x, y, loops)
        for _ in loops.range("posterior", 1):
            try:
                self.fit_posterior(x, y)
            except torch.linalg.LinAlgError as error:
                raise Diverged("The network's curvature isn't finite.") from error

    def fit_posterior(self, x: Tensor, y: Tensor) -> None:
        self.rows = len(x)
        posterior = self._posterior(self.choose((x, y)))
        posterior.fit(x, y)
        self.prior_precision, self.noise = posterior.tune(
            self.settings.evidence_steps, self.settings.prior_scale, self.settings.temperature
        )
        self.indices, self.factors = posterior.subset.indices, posterior.curvature.factors
        if self.sampled:
            self.deviations = posterior.curvature.sample(self.settings.members, self.runtime)
        self.restored()

    def restored(self) -> None:
        """Build the predictor from the saved state alone, which frees the curvature's sums."""
        if self.factors:
            self.posterior = self._posterior(Subset(self.network, self.indices))
            self.posterior.curvature.factors = self.factors
            if self.sampled:
                self.samples = SampledNetworks(self.posterior.subset, self.deviations)

    def left_out_epistemic(self, x: Tensor) -> Tensor:
        """In a linear model, leaving a row out divides its variance by 1 − its leverage."""
        output, variance = self.posterior.linearised(x)
        noise = self.noise**2 * (self.heads.moments(output)[1][0] if self.weighting else 1)
        variance = variance / self.settings.temperature  # else the noise correction undoes it
        return variance / (1 - variance / noise).clamp(min=0.01).to(variance.dtype)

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

    def predict(self, x: Tensor) -> Predictive:
        if self.sampled:
            return Predictive(*self.heads.moments(self.samples(x)))
        if isinstance(self.posterior, SoftmaxPosterior):
            return LINKS[self.settings.link](*self.posterior.logits(x), self.runtime)
        output, variance = self.posterior.linearised(x)
        return Predictive(*self.heads.moments(output), analytic_variance=variance)


class Full(Laplace):
    def choose(self, data: tuple[Tensor, Tensor] | None = None) -> Subset:
        return Subset.everything(self.network)


class LastLayer(Laplace):
    def choose(self, data: tuple[Tensor, Tensor] | None = None) -> Subset:
        return Subset.last_layer(self.network)


class Subnet(Laplace):
    def choose(self, data: tuple[Tensor, Tensor] | None = None) -> Subset:
        scores = mean_weights(self.network).abs()
        if data and self.settings.subnet_selection == "variance":
            # The variance 1 / (Gᵢᵢ + δ) of a diagonal posterior is largest where Gᵢᵢ is least.
            kind = SoftmaxPosterior if self.settings.classifies else Posterior
            diagonal = kind(Subset.everything(self.network), "diagonal", False, self.weighting)
            diagonal.fit(*data)
            scores = -cast(Diagonal, diagonal.curvature).sums[0]
        return Subset.largest(self.network, scores, self.settings.subnet_size)


class FullSampled(Full):
    sampled = True


class LastLayerSampled(LastLayer):
    sampled = True


class SubnetSampled(Subnet):
    sampled = True
