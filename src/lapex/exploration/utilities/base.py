"""What a reward or a utility is computed from."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from lapex.estimators.base import Predictive
from lapex.exploration.dynamics import Dynamics


@dataclass(frozen=True)
class Outcome:
    """A batch of transitions, real or imagined, with the model's prediction for them."""

    model: Dynamics
    states: Tensor
    actions: Tensor
    next_states: Tensor
    predictive: Predictive
    """Of the standardised change of state."""
    is_imagined: bool = False
    """Imagined batches all have one size, so code for them is worth compiling. Real ones vary."""


Reward = Callable[[Outcome], Tensor]
"""One value for each transition. A utility is such a function once it is given its settings."""
