"""A last-layer posterior that is updated with one new row at a time, without a refit.

The mean is linear in the last layer's weights, so a new row with features φ adds φφᵀ / σ² to the
posterior precision, whatever its target is. By the Sherman-Morrison formula the covariance Σ then
becomes Σ − Σφ(Σφ)ᵀ / (σ² + φᵀΣφ). The weights stay at their MAP values.
"""

import torch
from torch import Tensor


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

    def observe(self, features: Tensor, noise_variance: Tensor) -> None:
        """Update with one row's features (features, 1) and its noise variance (blocks,)."""
        # This is Potter's form of the rank-one update.
        projected, noise = self.roots @ features, noise_variance[:, None, None]
        total = projected.square().sum(1, keepdim=True) + noise
        direction = (projected * self.roots).sum(1, keepdim=True)
        self.roots -= projected * direction / (total + torch.sqrt(total * noise))
