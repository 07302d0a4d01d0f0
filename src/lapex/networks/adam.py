"""Adam on one flat tensor, as a single fused kernel."""

from typing import Any

import torch
from torch import Tensor


class Adam:
    """The kernel behind `torch.optim.Adam(fused=True)`, called directly.

    The torch class imports TorchDynamo, which costs each job seconds. Its Python overhead per
    step is also longer than a small network's update.
    """

    saved = ("first_moment", "second_moment", "steps")

    def __init__(self, weights: Tensor, rate: float) -> None:
        self.weights = weights
        self.rate: Any = rate
        """A number, or a tensor whose value may change under a CUDA graph."""
        self.first_moment, self.second_moment = torch.zeros_like(weights), torch.zeros_like(weights)
        self.steps = torch.zeros((), device=weights.device, dtype=torch.float32)  # as CUDA needs

    def reset(self) -> None:
        for name in self.saved:
            getattr(self, name).zero_()

    def step(self, gradient: Tensor, decay: float = 0.0, members: slice = slice(0, None)) -> None:
        """Descend `gradient + decay * weights`. If members step in groups, begin at member 0."""
        if members.start == 0:
            self.steps += 1
        torch._fused_adam_(
            [self.weights[members]],
            [gradient],
            [self.first_moment[members]],
            [self.second_moment[members]],
            [],
            [self.steps],
            lr=self.rate,
            beta1=0.9,
            beta2=0.999,
            weight_decay=decay,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )
