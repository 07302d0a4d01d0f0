"""The interface that every study uses: fit on inputs and targets, then predict a distribution."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor

from lapex.loops import Loops
from lapex.networks.heads import GaussianHeads, Heads, SoftmaxHead, entropy
from lapex.networks.mlp import MLP, Masks, OneHeadedMLP
from lapex.networks.training import Trainer
from lapex.networks.validation import Folds, HeldOut, train_validated
from lapex.runtime import Runtime
from lapex.settings.estimator import EstimatorSettings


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


class Estimator(ABC):
    """A method built on networks that are trained to their MAP weights."""

    saved: tuple[str, ...] = ("network",)
    """The attributes that prediction needs, which are stored. See `lapex.state`."""
    units_per_output = 1
    _folds: Folds | None = None
    """The folds for cross-validation, if the rows are related so that random ones would mislead."""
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
        folds = self.settings.validation_folds
        if folds and len(x) >= 2 * folds:
            self.held_out = train_validated(self.trainer, x, y, self._folds_for(x) or folds)
        else:
            self.trainer.fit(x, y, loops)

    def _folds_for(self, x: Tensor) -> Folds | None:
        """A plug-in may fit on other rows than it was given, and then the folds don't apply."""
        return self._folds if self._folds and self._folds.scored.shape[1] == len(x) else None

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

    @abstractmethod
    def predict(self, x: Tensor) -> Predictive:
        """The distribution of the targets at x (rows, inputs)."""
