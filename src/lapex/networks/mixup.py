"""Mixup (Zhang et al. 2018): train on x = λx₁ + (1 − λ)x₂ and y likewise, with λ ~ Beta(α, α)."""

import torch
from torch import Tensor

from lapex.support.runtime import Runtime


def mixed(x: Tensor, y: Tensor, alpha: float, runtime: Runtime) -> tuple[Tensor, Tensor]:
    """Blend each row of a shuffled batch (members, rows, ·) with its neighbour. α = 0 is off."""
    if not alpha:
        return x, y
    concentrations = x.new_full((*x.shape[:-1], 2), alpha)
    share = torch._sample_dirichlet(concentrations, runtime.generator)[..., :1]
    return x.lerp(x.roll(1, -2), share), y.lerp(y.roll(1, -2), share)
