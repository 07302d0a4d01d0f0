"""A baseline of Figure 4.8: the model's squared error on a real transition."""

from torch import Tensor

from lapex.exploration.utilities.base import Outcome
from lapex.settings.exploration import UtilitySettings


def prediction_error(outcome: Outcome, settings: UtilitySettings) -> Tensor:
    change = outcome.model.change(outcome.states, outcome.next_states)
    return (outcome.predictive.mean - change).square().mean(-1)
