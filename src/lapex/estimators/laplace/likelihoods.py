"""The likelihoods of a Laplace posterior: their curvature at the outputs, and their predictions.

An output is (rows, width). The first k columns are the means or the logits, and a network that
predicts its noise has k more for that.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from torch import Tensor
from torch.nn import functional

from lapex.networks.heads import GaussianHeads, SoftmaxHead, binary_entropy


class OutputCurvature(NamedTuple):
    """A square root of the loss's Hessian with respect to each row's k outputs."""

    root_weights: Tensor | None = None
    """√w, (k, rows) or (1, rows). None stands for ones."""
    probabilities: Tensor | None = None
    """A softmax's p, (k, rows). Its Hessian is diag(p) − ppᵀ, which is Σₖ pₖ (eₖ − p)(eₖ − p)ᵀ."""

    def applied_to(self, values: Tensor) -> Tensor:
        """Multiply values (n, k, rows) by the root."""
        if self.probabilities is not None:
            values = values - (values * self.probabilities).sum(1, keepdim=True)
        return values if self.root_weights is None else values * self.root_weights

    def counted(self, counts: Tensor | None) -> "OutputCurvature":
        """The curvature if each row counts so many times."""
        if counts is None:
            return self
        roots = counts.sqrt()[None]
        weights = roots if self.root_weights is None else roots * self.root_weights
        return self._replace(root_weights=weights)


@dataclass
class DataFit:
    """The sums over rows from which the log likelihood follows, for any noise scale."""

    squared_errors: Tensor
    """(k,)"""
    constant: Tensor
    """The part of the log likelihood that doesn't depend on the noise scale."""
    rows: float = 0


class Likelihood(ABC):
    has_noise: ClassVar[bool] = False
    couples_outputs: ClassVar[bool] = False
    """Whether the loss's Hessian with respect to a row's outputs has more than a diagonal."""

    @property
    def weights_rows(self) -> bool:
        """Whether that Hessian differs from row to row."""
        return True

    @abstractmethod
    def curvature(self, output: Tensor) -> OutputCurvature: ...

    @abstractmethod
    def observe(self, fit: DataFit, output: Tensor, y: Tensor, counts: Tensor | None) -> None:
        """Add rows to the sums. `counts` says how many times each counts, if not once."""

    @abstractmethod
    def log_likelihood(self, fit: DataFit, noise: Tensor) -> Tensor: ...

    @abstractmethod
    def moments(self, output: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """The means and the noise variances, or else the probabilities and their entropies."""


@dataclass(frozen=True)
class Gaussian(Likelihood):
    heads: GaussianHeads | None = None
    """How the network predicts its noise. Without it, the noise is the constant σ²."""
    is_weighted: bool = False
    """Whether the curvature has σ² times the predicted variance as its noise, and not σ² alone."""

    has_noise = True

    @property
    def weights_rows(self) -> bool:
        return self.is_weighted

    def curvature(self, output: Tensor) -> OutputCurvature:
        if not (self.heads and self.is_weighted):
            return OutputCurvature()
        return OutputCurvature(self.heads.moments(output)[1].rsqrt().T)

    def observe(self, fit: DataFit, output: Tensor, y: Tensor, counts: Tensor | None) -> None:
        errors = (output[:, : y.shape[1]] - y).T.double()
        times = 1 if counts is None else counts.double()
        if (root_weights := self.curvature(output).root_weights) is not None:
            errors = errors * root_weights
            fit.constant += (times * root_weights.double().log()).sum()
        fit.squared_errors += (times * errors.square()).sum(1)
        fit.rows += len(y) if counts is None else float(counts.sum())

    def log_likelihood(self, fit: DataFit, noise: Tensor) -> Tensor:
        per_output = fit.squared_errors / (2 * noise**2)
        per_output = per_output + fit.rows * (noise * math.sqrt(2 * math.pi)).log()
        return fit.constant - per_output.sum()

    def moments(self, output: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        if self.heads:
            return self.heads.moments(output)
        return output, noise.square().to(output).expand_as(output)


class Discrete(Likelihood):
    """A likelihood of labels, which has no noise to tune."""

    @abstractmethod
    def loss(self, logits: Tensor, y: Tensor) -> Tensor:
        """Each row's negative log likelihood."""

    def observe(self, fit: DataFit, output: Tensor, y: Tensor, counts: Tensor | None) -> None:
        losses = self.loss(output, y).double()
        fit.constant -= (losses if counts is None else counts * losses).sum()

    def log_likelihood(self, fit: DataFit, noise: Tensor) -> Tensor:
        return fit.constant


class Softmax(Discrete):
    """One class for each row. A target is a row of probabilities, usually one-hot."""

    couples_outputs = True

    def loss(self, logits: Tensor, y: Tensor) -> Tensor:
        return SoftmaxHead().loss(logits, y)

    def curvature(self, output: Tensor) -> OutputCurvature:
        roots = output.softmax(1).sqrt().T
        return OutputCurvature(roots, roots.square())

    def moments(self, output: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        return SoftmaxHead().moments(output)


class Bernoulli(Discrete):
    """Independent labels, each with a logit of its own."""

    def loss(self, logits: Tensor, y: Tensor) -> Tensor:
        losses = functional.binary_cross_entropy_with_logits(logits, y.to(logits), reduction="none")
        return losses.sum(-1)

    def curvature(self, output: Tensor) -> OutputCurvature:
        return OutputCurvature((output.sigmoid() * (-output).sigmoid()).sqrt().T)

    def moments(self, output: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        probabilities = output.sigmoid()
        return probabilities, binary_entropy(probabilities)
