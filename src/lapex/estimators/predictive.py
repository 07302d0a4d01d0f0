"""The distribution that an estimator predicts, for each kind of target."""

from dataclasses import dataclass

import torch
from torch import Tensor

from lapex.networks.heads import binary_entropy, entropy
from lapex.support.runtime import Runtime


@dataclass(frozen=True)
class Predictive:
    """An equal mixture of Gaussians, one for each member, sample or forward pass."""

    means: Tensor
    """(members, rows, k)"""
    variances: Tensor
    """The noise variances: (members, rows, k)."""
    analytic_variance: Tensor | None = None
    """The variance (rows, k) of the mean, from methods that have it in closed form."""

    @property
    def mean(self) -> Tensor:
        return self.means.mean(0)

    @property
    def aleatoric(self) -> Tensor:
        return self.variances.mean(0)

    @property
    def epistemic(self) -> Tensor:
        if self.analytic_variance is not None:
            return self.analytic_variance
        return (self.means - self.mean).square().mean(0)

    def sample(self, runtime: Runtime) -> Tensor:
        """One draw (rows, k), each row from a member picked at random."""
        members, rows, outputs = self.means.shape
        picked = runtime.integers(members, 1, rows, 1).expand(-1, -1, outputs)
        mean, variance = self.means.gather(0, picked)[0], self.variances.gather(0, picked)[0]
        if self.analytic_variance is not None:
            variance = variance + self.analytic_variance
        return torch.addcmul(mean, variance.sqrt(), runtime.normal(rows, outputs))


class Categorical(Predictive):
    """A classifier's prediction: `means` are probabilities, `variances` entropies (last axis 1)."""

    @property
    def epistemic(self) -> Tensor:
        """The mutual information of class and member, unless the method supplies another score."""
        if self.analytic_variance is not None:
            return self.analytic_variance
        return (entropy(self.mean) - entropy(self.means).mean(0)).clamp(min=0)


class Multilabel(Predictive):
    """A prediction of independent labels: `means` are probabilities, `variances` entropies."""

    @property
    def epistemic(self) -> Tensor:
        """The mutual information of each label and the member."""
        if self.analytic_variance is not None:
            return self.analytic_variance
        return (binary_entropy(self.mean) - self.aleatoric).clamp(min=0)
