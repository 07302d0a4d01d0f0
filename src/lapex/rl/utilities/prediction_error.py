"""A baseline of Figure 4.8: the model's squared error on a real transition."""

from torch import Tensor

from lapex.rl.settings import UtilitySettings
from lapex.rl.utilities.base import Outcome


def prediction_error(outcome: Outcome, settings: UtilitySettings) -> Tensor:
    change = outcome.model.change(outcome.states, outcome.next_states)
    return (outcome.predictive.mean - change).square().mean(-1)
