"""The covariance of each row's logits under a linearised posterior. All values are float64."""

from abc import ABC, abstractmethod
from functools import cached_property

import torch
from torch import Tensor


class LogitCovariance(ABC):
    @property
    @abstractmethod
    def variances(self) -> Tensor:
        """The diagonal: (rows, classes)."""

    @property
    @abstractmethod
    def with_sum(self) -> Tensor:
        """Each logit's covariance with the sum of the row's logits: (rows, classes)."""

    @abstractmethod
    def deviations(self, noise: Tensor, rows: slice) -> Tensor:
        """Turn standard normal noise (draws, classes) into draws (draws, rows, classes)."""

    @cached_property
    def of_leads(self) -> Tensor:
        """The variance (rows, classes) of each logit's lead over the mean of the others."""
        classes = self.variances.shape[1]
        with_mean = self.with_sum / classes
        centred = self.variances - 2 * with_mean + with_mean.mean(1, keepdim=True)
        return centred.clamp_(min=0).mul_((classes / max(classes - 1, 1)) ** 2)


class DenseCovariance(LogitCovariance):
    def __init__(self, matrices: Tensor) -> None:
        """`matrices` is (rows, classes, classes)."""
        self.matrices = matrices.double()

    @cached_property
    def variances(self) -> Tensor:
        return self.matrices.diagonal(dim1=1, dim2=2)

    @cached_property
    def with_sum(self) -> Tensor:
        return self.matrices.sum(2)

    @cached_property
    def roots(self) -> Tensor:
        jitter = 1e-5 * self.variances.amax(1, keepdim=True) + 1e-30
        jittered = self.matrices.clone()
        jittered.diagonal(dim1=1, dim2=2).add_(jitter)
        return torch.linalg.cholesky_ex(jittered).L

    def deviations(self, noise: Tensor, rows: slice) -> Tensor:
        return (self.roots[rows] @ noise.T.double()).permute(2, 0, 1)


class SharedBasisCovariance(LogitCovariance):
    """All rows have the same eigenvectors, so that no row needs a classes × classes matrix."""

    def __init__(self, basis: Tensor, eigenvalues: Tensor) -> None:
        """`basis` is (classes, classes), with the eigenvectors as columns."""
        self.basis, self.eigenvalues = basis, eigenvalues

    @cached_property
    def variances(self) -> Tensor:
        return self.eigenvalues.double() @ self.basis.double().square().T

    @cached_property
    def with_sum(self) -> Tensor:
        basis = self.basis.double()
        return (self.eigenvalues * basis.sum(0)) @ basis.T

    def deviations(self, noise: Tensor, rows: slice) -> Tensor:
        scaled = noise.contiguous()[:, None] * self.eigenvalues[rows].sqrt()
        return (scaled @ self.basis.T).double()
