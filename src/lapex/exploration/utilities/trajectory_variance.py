"""A baseline of Figure 4.8: the variance of the imagined trajectories at each step.

Each actor earns its own term, its squared distance from the actors' mean in standardised units.
"""

from torch import Tensor

from lapex.exploration.utilities.base import Outcome
from lapex.settings.exploration import UtilitySettings


def trajectory_variance(outcome: Outcome, settings: UtilitySettings) -> Tensor:
    states = outcome.next_states / outcome.model.state_scale
    return (states - states.mean(0)).square().mean(-1)
