"""A baseline of Figure 4.8: the spread of the imagined trajectories at each step.

With `shared_spread`, it is MAX's formula: the standard deviation over the actors of the
standardised change of state, summed over dimensions. Every actor gets that same number. Otherwise
each actor gets its squared distance from the actors' mean state, in standardised units.
"""

from torch import Tensor

from lapex.rl.settings import UtilitySettings
from lapex.rl.utilities.base import Outcome


def trajectory_variance(outcome: Outcome, settings: UtilitySettings) -> Tensor:
    if settings.shared_spread:
        changes = outcome.model.change(outcome.states, outcome.next_states)
        return changes.std(0, correction=0).sum().expand(len(changes))
    states = outcome.next_states / outcome.model.state_scale
    return (states - states.mean(0)).square().mean(-1)
