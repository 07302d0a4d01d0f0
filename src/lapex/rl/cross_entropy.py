"""Model-predictive control by the improved cross-entropy method (iCEM, Pinneri et al. 2020)."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from lapex.rl.noise import coloured
from lapex.rl.settings import SearchSettings
from lapex.support.runtime import Runtime

Objective = Callable[[Tensor], Tensor]
"""Scores action sequences (horizon, action size, sequences). Higher is better."""


class CrossEntropySearch:
    """Searches for the best sequence of actions, starting from the previous step's solution."""

    saved = ("mean", "kept", "action")

    def __init__(
        self,
        action_size: int,
        settings: SearchSettings,
        runtime: Runtime,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        self.settings, self.runtime = settings, runtime
        filter_matrix = coloured(np.eye(settings.horizon), settings.noise_exponent)
        self.noise_filter = torch.tensor(filter_matrix, dtype=dtype, device=runtime.device)
        self.mean = self.noise_filter.new_zeros(settings.horizon, action_size, 1)
        self.kept = self.noise_filter.new_zeros(settings.horizon, action_size, settings.kept)
        """The best sequences so far, which compete again in the next iteration."""
        self.action = self.noise_filter.new_zeros(action_size)
        """The first action of the best sequence that the last search found."""

    def reset(self) -> None:
        """Forget the plan, as at the start of an episode."""
        self.mean.zero_()
        self.kept.zero_()

    def search(self, objective: Objective) -> None:
        """Set `action`, and shift the plan by one step. Safe to replay as a CUDA graph."""
        settings, mean, kept = self.settings, self.mean, self.kept
        spread = torch.full_like(mean, settings.spread)
        for _ in range(settings.iterations):
            drawn = torch.addcmul(mean, spread, self._noise()).clamp_(-1, 1)
            sequences = torch.cat([kept, drawn], 2)
            scores = objective(sequences).nan_to_num(-torch.inf, -torch.inf, -torch.inf)
            elites = sequences.index_select(2, scores.topk(settings.elites).indices)
            mean, kept = elites.mean(2, keepdim=True), elites[..., : settings.kept]
            spread = (elites - mean).square_().mean(2, keepdim=True).sqrt_()
        self.action.copy_(kept[0, :, 0])
        for plan, found in ((self.mean, mean), (self.kept, kept)):
            plan.copy_(torch.cat([found[1:], found[-1:]]))

    def _noise(self) -> Tensor:
        horizon, actions, _ = self.mean.shape
        count = self.settings.samples - self.settings.kept
        white = self.runtime.normal(horizon, actions * count, dtype=self.mean.dtype)
        return (self.noise_filter @ white).view(horizon, actions, count)
