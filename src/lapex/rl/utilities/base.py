"""What a reward or a utility is computed from."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from lapex.estimators.predictive import Predictive
from lapex.rl.dynamics import Dynamics


@dataclass(frozen=True)
class Outcome:
    """A batch of transitions, real or imagined, with the model's prediction for them."""

    model: Dynamics
    states: Tensor
    actions: Tensor
    next_states: Tensor
    predictive: Predictive
    """The predicted distribution of the standardised change of state."""
    is_imagined: bool = False
    """Imagined batches all have the same size, so compiling pays off. Real batches vary."""


Reward = Callable[[Outcome], Tensor]
"""Returns one value per transition. A utility is a `Reward` once its settings are bound."""
