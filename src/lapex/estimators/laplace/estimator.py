"""The Laplace methods (MacKay 1992; Daxberger et al. 2021; thesis section 3.1).

Train to the MAP weights, choose which are Bayesian, accumulate their curvature, tune the prior
precision and noise by evidence, and predict by linearisation or from sampled weights.
"""

from abc import abstractmethod
from typing import Any, cast

import torch
from torch import Tensor

from lapex.errors import Diverged
from lapex.estimators.base import Estimator, Predictive
from lapex.estimators.laplace import library
from lapex.estimators.laplace.curvature.diagonal import Diagonal
from lapex.estimators.laplace.linearised import Linearised
from lapex.estimators.laplace.links import LINKS
from lapex.estimators.laplace.posterior import Batches, Posterior
from lapex.estimators.laplace.sampled import SampledNetworks
from lapex.estimators.laplace.softmax import SoftmaxPosterior
from lapex.estimators.laplace.subset import Subset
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
        "updates",
    )
    sampled = False
    subsets, sampled_networks = Subset, SampledNetworks
    """These two are replaced when the network is a user's module."""

    def __init__(
        self, inputs: int, outputs: int, settings: EstimatorSettings, runtime: Runtime
    ) -> None:
        super().__init__(inputs, outputs, settings, runtime)
        # `prior_scale` applies once, to the prior that the evidence picks.
        self.trainer.settings = settings.model_copy(update={"prior_scale": 1.0})
        self.rows = 0
        self.factors: list[Tensor] = []
        self.updates: list[Tensor] = []
        """What `update` has added to the fitted posterior. See `Linearised`."""
        self.indices, self.deviations = torch.empty(0), torch.empty(0)
        self.prior_precision, self.noise = torch.empty(0), torch.empty(0)
        self.log_evidence = torch.tensor(torch.nan)

    @abstractmethod
    def choose(self, data: Batches | None = None) -> Subset:
        """Select the weights to be Bayesian. Without data, any subset of the right size will do."""

    @property
    def weighting(self) -> GaussianHeads | None:
        is_weighted = self.settings.curvature_weighted
        return self.heads if is_weighted and isinstance(self.heads, GaussianHeads) else None

    def _posterior(self, subset: Subset, rows: int) -> Posterior:
        settings = self.settings
        if settings.classifies:
            return SoftmaxPosterior(subset, settings.curvature, rows=rows)
        if settings.backend == "laplace_torch":
            return library.LibraryPosterior(subset)
        return Posterior(
            subset, settings.curvature, settings.noise_per_output, self.weighting, rows
        )

    def fit(self, x: Tensor, y: Tensor, loops: Loops) -> None:
        if loops.first("check memory"):  # fail before any time is spent on training
            self._posterior(self.choose(), len(x)).curvature.check_memory()
        super().fit(x, y, loops)
        for _ in loops.range("posterior", 1):
            self.fit_posterior(x, y)

    def fit_posterior(self, x: Tensor, y: Tensor) -> None:
        self.fit_batches([(x, y)], len(x))

    def fit_batches(self, batches: Batches, rows: int) -> None:
        """Fit the posterior around the network's weights as they are."""
        self.rows, self.updates = rows, []
        posterior = self._posterior(self.choose(batches), rows)
        posterior.fit_batches(batches)
        settings = self.settings
        fixed_prior = None if settings.tune_by_evidence else settings.prior_counted_for(rows)
        try:
            self.prior_precision, self.noise = posterior.tune(
                settings.evidence_steps, settings.prior_scale, settings.temperature, fixed_prior
            )
        except torch.linalg.LinAlgError as error:
            raise Diverged("The network's curvature isn't finite.") from error
        self.log_evidence = posterior.log_evidence(self.prior_precision, self.noise).detach()
        self.indices, self.factors = posterior.subset.indices, posterior.curvature.factors
        if self.sampled:
            self.deviations = posterior.curvature.sample(self.settings.members, self.runtime)
        self.restored()

    def restored(self) -> None:
        """Build the predictor from the saved state alone, which frees the curvature's sums."""
        if self.factors:
            self.posterior = self._posterior(self.subsets(self.network, self.indices), self.rows)
            self.posterior.curvature.factors = self.factors
            if self.sampled:
                self.samples = self.sampled_networks(self.posterior.subset, self.deviations)

    @property
    def linearised(self) -> Linearised:
        return Linearised(self.posterior, self.updates)

    def update(self, x: Tensor, y: Tensor, noise: Tensor | None) -> Tensor:
        """Take in new rows without training. See `Linearised.update`."""
        linearised = self.linearised
        log_probability = linearised.update(x, y, noise)
        self.updates = [linearised.shift, linearised.observed]
        if self.sampled:
            drawn = linearised.deviations(self.settings.members, self.runtime)
            self.deviations = linearised.mean_deviation + drawn
            self.restored()
        return log_probability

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
        posterior: Any = self.linearised if self.updates else self.posterior
        if self.settings.classifies:
            mean, covariance = posterior.logits(x)
            return LINKS[self.settings.link](mean, covariance, self.runtime)
        output, variance = posterior.linearised(x)
        return Predictive(*self.heads.moments(output), analytic_variance=variance)


class Full(Laplace):
    def choose(self, data: Batches | None = None) -> Subset:
        return self.subsets.everything(self.network)


class LastLayer(Laplace):
    def choose(self, data: Batches | None = None) -> Subset:
        return self.subsets.last_layer(self.network)


class Subnet(Laplace):
    def choose(self, data: Batches | None = None) -> Subset:
        scores = self.subsets.all_weights(self.network).abs()
        if data and self.settings.subnet_selection == "random":
            scores = self.runtime.uniform(len(scores))
        elif data and self.settings.subnet_selection == "variance":
            # The variance 1 / (Gᵢᵢ + δ) of a diagonal posterior is largest where Gᵢᵢ is least.
            kind = SoftmaxPosterior if self.settings.classifies else Posterior
            diagonal = kind(
                self.subsets.everything(self.network), "diagonal", False, self.weighting
            )
            diagonal.fit_batches(data)
            scores = -cast(Diagonal, diagonal.curvature).sums[0]
        return self.subsets.largest(self.network, scores, self.settings.subnet_size)


class FullSampled(Full):
    sampled = True


class LastLayerSampled(LastLayer):
    sampled = True


class SubnetSampled(Subnet):
    sampled = True
