"""A square root R of a covariance RᵀR that starts as the identity, and narrows as rows come in."""

from typing import Self

import torch
from torch import Tensor

from lapex.estimators.laplace.online import potter_divisor


class Narrowing:
    """R = I − left · rightᵀ, where both are (size, rank).

    Once that would take more room than R itself, `left` is I − R and `right` is empty. So the cost
    of taking in a row has a bound, however many came before.
    """

    def __init__(self, left: Tensor, right: Tensor) -> None:
        self.left, self.right = left, right

    @classmethod
    def of_precision(cls, columns: Tensor) -> Self:
        """The symmetric root for the precision I + AAᵀ, where A has these orthogonal columns."""
        return cls(columns / potter_divisor(columns, 1.0), columns)

    @property
    def is_dense(self) -> bool:
        return not len(self.right)

    def times(self, values: Tensor) -> Tensor:
        """R · values, for values (size, ...)."""
        columns = values.flatten(1)
        inner = columns if self.is_dense else self.right.T @ columns
        return (columns - self.left @ inner).view(values.shape)

    def transposed_times(self, columns: Tensor) -> Tensor:
        """Rᵀ · columns, for columns (size, n)."""
        inner = self.left.T @ columns
        return columns - (inner if self.is_dense else self.right @ inner)

    def narrowed(self, columns: Tensor) -> Self:
        """The root after the precision I has become I + AAᵀ, in the coordinates that R leads to.

        A has these orthogonal columns.
        """
        left, right = columns / potter_divisor(columns, 1.0), self.transposed_times(columns)
        if self.is_dense:
            return type(self)(torch.addmm(self.left, left, right.T), self.right)
        left, right = torch.cat([self.left, left], 1), torch.cat([self.right, right], 1)
        if 2 * left.shape[1] < len(left):
            return type(self)(left, right)
        return type(self)(left @ right.T, right.new_empty(0))
