"""The rank-one update of a covariance, for the planning explorer, `Model.update` and `select`.

If the mean is linear in the weights, a new row with features φ adds φφᵀ / σ² to the posterior
precision, whatever its target is. By the Sherman-Morrison formula the covariance Σ then becomes
Σ − Σφ(Σφ)ᵀ / (σ² + φᵀΣφ).
"""

import torch
from torch import Tensor


def potter_divisor(projected: Tensor, noise_variance: Tensor | float) -> Tensor:
    """The d of Potter's square-root form, R ← R − ppᵀR / d, for each column p = Rφ."""
    total = projected.square().sum(-2, keepdim=True) + noise_variance
    return total + torch.sqrt(total * noise_variance)


class OnlineCovariance:
    """Keeps a square root R of each covariance, Σ = RᵀR, so that rounding can't make Σ negative.

    There is one block for each output, or a single block if all the outputs have the same one.
    """

    saved = ("roots",)

    def __init__(self, roots: Tensor) -> None:
        self.roots = roots
        """(blocks, features, features)"""

    def variance(self, features: Tensor) -> Tensor:
        """Compute φᵀΣφ (blocks, rows) from the features φ (features, rows)."""
        return (self.roots @ features).square_().sum(1)

    def times(self, vector: Tensor) -> Tensor:
        """Multiply a vector (features,) by the first block's Σ."""
        return self.roots[0] @ vector @ self.roots[0]

    def observe(self, features: Tensor, noise_variance: Tensor) -> None:
        """Update with one row's features (features, 1) and its noise variance (blocks,)."""
        projected, noise = self.roots @ features, noise_variance[:, None, None]
        direction = (projected * self.roots).sum(1, keepdim=True)
        self.roots -= projected * direction / potter_divisor(projected, noise)
