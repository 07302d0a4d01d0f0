"""A terminal value for plans: how novel the slowly changing part of the last state is.

Training makes a network's last layer nearly blind to inputs that change the dynamics little, such
as the robot's place in a maze. A plan that is scored by that layer alone has no reason to travel.

The first layer still sees every input. Under a Kronecker-factored Laplace posterior over its
weights, the standard deviation of a prediction grows with the input's Mahalanobis distance from
the buffer. The value is that distance, for the part of the state that persists over many steps.
"""

import torch
from torch import Tensor

from lapex.estimators.scaled import Scaler

RIDGE = 0.01
"""Added to the diagonal of the states' correlation matrix, since some dimensions move together."""


def persistence(states: Tensor, next_states: Tensor, lag: int) -> Tensor:
    """Each dimension's squared correlation with itself `lag` steps later in the same episode.

    It is 0 where the correlation is negative, and everywhere if the episodes are too short.
    """
    begins_episode = (states[1:] != next_states[:-1]).any(1)
    episode = torch.cat([begins_episode.new_zeros(1), begins_episode]).cumsum(0)
    same = episode[:-lag] == episode[lag:]
    before, after = states[:-lag][same], states[lag:][same]
    before, after = before - before.mean(0), after - after.mean(0)
    correlation = (before * after).sum(0) / (before.norm(dim=0) * after.norm(dim=0))
    return correlation.nan_to_num(0).clamp(0, 1).square()


class HorizonValue:
    saved = ("centre", "whitening")

    def __init__(self, lag: int) -> None:
        self.lag = lag
        self.centre, self.whitening = torch.empty(0), torch.empty(0)

    def fit(self, states: Tensor, next_states: Tensor) -> None:
        """Fit on the buffer's transitions, each (rows, state size)."""
        scaler = Scaler(states.shape[1], states.device)
        scaler.fit(states)
        standardised = scaler(states).double()
        correlations = standardised.T @ standardised / len(states)
        correlations.diagonal().add_(RIDGE)
        inverse_root = torch.linalg.cholesky(correlations).inverse().float()
        self.centre = scaler.centre[:, None]
        shares = persistence(states, next_states, self.lag)
        self.whitening = (inverse_root * shares / scaler.scale).contiguous()

    def __call__(self, last_states: Tensor) -> Tensor:
        """Return the values (plans,) of the plans' last states (state size, plans)."""
        return (self.whitening @ (last_states - self.centre)).square_().sum(0).sqrt_()
