"""The predictions of a Laplace posterior, by linearisation or from sampled weights."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import torch
from torch import Tensor

from lapex.estimators.forecast import Adjustment, Forecast
from lapex.estimators.laplace import links
from lapex.estimators.laplace.likelihoods import Likelihood
from lapex.estimators.laplace.logits import LogitCovariance
from lapex.estimators.predictive import Predictive
from lapex.networks.heads import binary_entropy, entropy
from lapex.support.runtime import Runtime


def _split_entropy(probabilities: Tensor, total: Tensor, information: Tensor) -> Predictive:
    """Split the entropy into the mutual information and the rest, which is aleatoric."""
    information = information.minimum(total)
    return Predictive(probabilities[None], (total - information)[None], information)


@dataclass
class SoftmaxForecast(Forecast):
    mean: Tensor
    """The logits (rows, classes), in the network's type."""
    covariance: LogitCovariance
    link: str
    runtime: Runtime

    @cached_property
    def noise(self) -> Tensor:
        draws = links.DRAWS if self.link == "mc" else links.DRAWS_FOR_INFORMATION
        return self.runtime.normal(self.mean.shape[1], draws // 2, dtype=self.mean.dtype).T

    def _logits(self, adjustment: Adjustment) -> links.Logits:
        scale = adjustment.scale / adjustment.temperature**2
        return links.Logits(self.mean.double() / adjustment.temperature, self.covariance, scale)

    def probabilities(self, adjustment: Adjustment) -> Tensor:
        if self.link in links.CLOSED_FORMS:
            return links.CLOSED_FORMS[self.link](self._logits(adjustment))
        if self.link == "bridge":
            return links.bridge(self._logits(adjustment))[0]
        fewer_draws = self.noise[: links.DRAWS_FOR_INFORMATION // 2]
        return links.monte_carlo(self._logits(adjustment), fewer_draws)[0]

    def predictive(self, adjustment: Adjustment) -> Predictive:
        logits = self._logits(adjustment)
        if self.link == "bridge":
            probabilities, information = links.bridge(logits)
        else:
            probabilities, information = links.monte_carlo(logits, self.noise)
        if adjustment.keeps_probabilities:
            own = logits.mean.softmax(1)[None]
            return Predictive(own, entropy(own), information)
        if self.link in links.CLOSED_FORMS:
            probabilities = links.CLOSED_FORMS[self.link](logits)
        return _split_entropy(probabilities, entropy(probabilities), information)


@dataclass
class BernoulliForecast(Forecast):
    """Independent labels, each by MacKay's probit approximation."""

    mean: Tensor
    variance: Tensor

    def _logits(self, adjustment: Adjustment) -> tuple[Tensor, Tensor]:
        variance = self.variance.double() * adjustment.scale / adjustment.temperature**2
        return self.mean.double() / adjustment.temperature, variance

    def probabilities(self, adjustment: Adjustment) -> Tensor:
        return links.shrunk(*self._logits(adjustment)).sigmoid()

    def predictive(self, adjustment: Adjustment) -> Predictive:
        mean, variance = self._logits(adjustment)
        information = _binary_information(mean, variance.sqrt())
        if adjustment.keeps_probabilities:
            own = mean.sigmoid()[None]
            return Predictive(own, binary_entropy(own), information)
        probabilities = self.probabilities(adjustment)
        return _split_entropy(probabilities, binary_entropy(probabilities), information)


def _binary_information(mean: Tensor, deviation: Tensor) -> Tensor:
    """The mutual information of a label and its Gaussian logit, from evenly spaced quantiles."""
    count = links.DRAWS_FOR_INFORMATION
    average, expected_entropy = torch.zeros_like(mean), torch.zeros_like(mean)
    for quantile in torch.special.ndtri((torch.arange(count) + 0.5) / count).tolist():
        probabilities = mean.add(deviation, alpha=quantile).sigmoid_()
        average += probabilities / count
        expected_entropy += binary_entropy(probabilities) / count
    return (binary_entropy(average.clamp_(max=1)) - expected_entropy).clamp_(min=0)


class SampledForecast(Forecast):
    """The scale applies to the weights, so narrower samples stay where the network is linear."""

    def __init__(
        self, outputs_at: Callable[[float], Tensor], likelihood: Likelihood, noise: Tensor
    ) -> None:
        """`outputs_at` maps a scale to the sampled networks' outputs (samples, rows, width)."""
        self.outputs_at = lru_cache(maxsize=1)(outputs_at)
        self.likelihood, self.noise = likelihood, noise

    def _of_members(self, scale: float, temperature: float) -> Predictive:
        outputs = self.outputs_at(scale)
        if not self.likelihood.has_noise:
            outputs = outputs.double() / temperature
        return Predictive(*self.likelihood.moments(outputs, self.noise))

    def predictive(self, adjustment: Adjustment) -> Predictive:
        found = self._of_members(adjustment.scale, adjustment.temperature)
        if not adjustment.keeps_probabilities:
            return found
        own = self._of_members(0.0, adjustment.temperature)
        entropy_of = entropy if self.likelihood.couples_outputs else binary_entropy
        information = (entropy_of(found.mean) - found.aleatoric).clamp(min=0)
        return Predictive(own.means, own.variances, information)
