"""The Laplace approximation around a trained network (MacKay 1992; Daxberger et al. 2021).

Choose which weights are Bayesian, accumulate their curvature, tune the prior precision and the
noise by the evidence, and predict by linearisation or from sampled weights.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor

from lapex.estimators.forecast import UNADJUSTED, Adjustment, Forecast, MemberForecast
from lapex.estimators.laplace import library
from lapex.estimators.laplace.forecasts import BernoulliForecast, SampledForecast, SoftmaxForecast
from lapex.estimators.laplace.likelihoods import Likelihood
from lapex.estimators.laplace.linearised import Linearised
from lapex.estimators.laplace.posterior import Batches, Posterior
from lapex.estimators.laplace.sampled import SampledNetworks
from lapex.estimators.laplace.subset import Subset
from lapex.estimators.predictive import Predictive
from lapex.estimators.settings import EstimatorSettings
from lapex.support.errors import Diverged
from lapex.support.runtime import Runtime


class NetworkKind(NamedTuple):
    """What differs between lapex's own MLP, a user's module, and a module's linear head."""

    subsets: type[Subset]
    sampled_networks: Callable[[Any, Tensor], Callable[[Any], Tensor]]


OWN_MLP = NetworkKind(Subset, SampledNetworks)


class LaplaceApproximation:
    saved: ClassVar[tuple[str, ...]] = (
        "network",
        "rows",
        "indices",
        "factors",
        "deviations",
        "prior_precision",
        "noise",
        "updates",
    )

    def __init__(
        self,
        network: Any,
        outputs: int,
        likelihood: Likelihood,
        settings: EstimatorSettings,
        runtime: Runtime,
        covers: str,
        sampled: bool,
        kind: NetworkKind = OWN_MLP,
    ) -> None:
        """`covers` is "full", "last" or "subnet". `outputs` doesn't count a variance head's."""
        self.network, self.outputs, self.likelihood = network, outputs, likelihood
        self.settings, self.runtime = settings, runtime
        self.covers, self.sampled, self.kind = covers, sampled, kind
        self.rows = 0
        self.factors: list[Tensor] = []
        self.updates: list[Tensor] = []
        """What `update` has added to the fitted posterior. See `Linearised`."""
        self.indices, self.deviations = torch.empty(0), torch.empty(0)
        self.prior_precision, self.noise = torch.empty(0), torch.empty(0)
        self.log_evidence = torch.tensor(torch.nan)

    def choose(self, data: Batches | None = None) -> Subset:
        """Select the weights to be Bayesian. Without data, any subset of the right size will do."""
        subsets = self.kind.subsets
        if self.covers == "full":
            return subsets.everything(self.network)
        if self.covers == "last":
            return subsets.last_layer(self.network)
        scores, rule = subsets.all_weights(self.network).abs(), self.settings.subnet_selection
        if data is not None and rule == "random":
            scores = self.runtime.uniform(len(scores))
        elif data is not None and rule == "variance":
            # The variance 1 / (Gᵢᵢ + δ) of a diagonal posterior is largest where Gᵢᵢ is least.
            diagonal: Any = Posterior(subsets.everything(self.network), "diagonal", self.likelihood)
            diagonal.fit_batches(data)
            scores = -diagonal.curvature.sums[0]
        return subsets.largest(self.network, scores, self.settings.subnet_size)

    def unfitted_posterior(self, subset: Subset, rows: int) -> Posterior:
        settings = self.settings
        if settings.backend == "laplace_torch":
            return library.LibraryPosterior(subset)
        noise_per_output = settings.noise_per_output
        return Posterior(subset, settings.curvature, self.likelihood, noise_per_output, rows)

    def fit_batches(self, batches: Batches, rows: int) -> None:
        """Fit the posterior around the network's weights as they are."""
        self.rows, self.updates = rows, []
        posterior = self.unfitted_posterior(self.choose(batches), rows)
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
            subset = self.kind.subsets(self.network, self.indices)
            self.posterior = self.unfitted_posterior(subset, self.rows)
            self.posterior.restore(self.factors)
            if self.sampled:
                self.samples = self.kind.sampled_networks(subset, self.deviations)

    def linearised(self, adjustment: Adjustment = UNADJUSTED) -> Linearised:
        return Linearised(self.posterior, self.updates, adjustment)

    def update(self, x: Any, y: Tensor, noise: Tensor | None, adjustment: Adjustment) -> Tensor:
        """Take in new rows without training. See `Linearised.update`."""
        linearised = self.linearised(adjustment)
        log_probability = linearised.update(x, y, noise)
        self.updates = linearised.state
        if self.sampled:
            unadjusted = self.linearised()
            drawn = unadjusted.deviations(self.settings.members, self.runtime)
            self.deviations = unadjusted.mean_deviation + drawn
            self.restored()
        return log_probability

    def _sampled_outputs(self, x: Any, scale: float) -> Tensor:
        if scale == 1:
            return self.samples(x)
        centre = self.linearised().mean_deviation if self.updates else 0
        deviations = centre + scale**0.5 * (self.deviations - centre)
        needed = deviations if scale else deviations[:1]
        return self.kind.sampled_networks(self.posterior.subset, needed)(x)

    def forecast(self, x: Any) -> Forecast:
        if self.sampled:
            return SampledForecast(partial(self._sampled_outputs, x), self.likelihood, self.noise)
        posterior = self.linearised() if self.updates else self.posterior
        if self.likelihood.couples_outputs:
            return SoftmaxForecast(*posterior.logits(x), self.settings.link, self.runtime)
        output, variance = posterior.linearised(x)
        if not self.likelihood.has_noise:
            return BernoulliForecast(output[0], variance)
        moments = self.likelihood.moments(output, self.noise)
        return MemberForecast(Predictive(*moments, variance), classifies=False)

    def predict(self, x: Any) -> Predictive:
        return self.forecast(x).predictive(UNADJUSTED)

    def noise_variance(self, output: Tensor) -> Tensor:
        """The noise that a regressor's curvature assumes, at outputs (1, rows, width)."""
        if self.likelihood.weights_rows:
            return self.noise**2 * self.likelihood.moments(output, self.noise)[1][0]
        return self.noise**2
