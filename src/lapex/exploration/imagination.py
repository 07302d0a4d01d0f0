"""The internal MDP (thesis section 4.2.1): transitions from the model, and any reward."""

from typing import NamedTuple

import torch
from torch import Tensor

from lapex.exploration.dynamics import Dynamics
from lapex.exploration.utilities.base import Outcome, Reward

FARTHEST = 1e3
"""An imagined state this many standard deviations from the data has run away."""
LARGEST_REWARD = 1e8
CLIP_MARGIN = 0.1
"""`clip_states` keeps states within the buffer's range, widened each way by this share of it."""


class Transitions(NamedTuple):
    states: Tensor
    actions: Tensor
    rewards: Tensor
    next_states: Tensor
    valid: Tensor
    """False where the model or the reward ran away. Those rows hold harmless finite values."""


class ImaginedMDP:
    def __init__(self, model: Dynamics, reward: Reward, real_states: Tensor, clip: bool) -> None:
        self.model, self.reward, self.clip = model, reward, clip
        low, high = real_states.aminmax(dim=0)
        margin = CLIP_MARGIN * (high - low) if clip else FARTHEST * model.state_scale
        self.low, self.high = low - margin, high + margin

    def step(self, states: Tensor, actions: Tensor) -> Transitions:
        """Each actor steps with one member of the model, drawn at random."""
        predictive = self.model.predict(states, actions)
        next_states = self.model.advance(states, predictive.sample(self.model.runtime))
        if self.clip:
            next_states = next_states.clamp(self.low, self.high)
        valid = ((next_states >= self.low) & (next_states <= self.high)).all(1)  # NaN fails both
        next_states = torch.where(valid[:, None], next_states, states)
        outcome = Outcome(self.model, states, actions, next_states, predictive, is_imagined=True)
        return self._rewarded(outcome, valid)

    def relabel(self, states: Tensor, actions: Tensor, next_states: Tensor) -> Transitions:
        """Real transitions with this MDP's reward."""
        predictive = self.model.predict(states, actions)
        valid = torch.ones_like(states[:, 0], dtype=torch.bool)
        return self._rewarded(Outcome(self.model, states, actions, next_states, predictive), valid)

    def _rewarded(self, outcome: Outcome, valid: Tensor) -> Transitions:
        rewards = self.reward(outcome)
        valid = valid & (rewards.abs() < LARGEST_REWARD)
        rewards = torch.where(valid, rewards, 0.0)
        return Transitions(outcome.states, outcome.actions, rewards, outcome.next_states, valid)
