"""The internal MDP (thesis section 4.2.1): transitions from the model, and any reward."""

from typing import NamedTuple

import torch
from torch import Tensor

from lapex.rl.dynamics import Dynamics
from lapex.rl.environments.base import Task
from lapex.rl.utilities.base import Outcome, Reward

FARTHEST = 1e3
"""An imagined state this many standard deviations outside the data's range has diverged."""
LARGEST_REWARD = 1e8
CLIP_MARGIN = 0.1
"""`clip_states` keeps states within the buffer's range, widened each way by this share of it."""


class Transitions(NamedTuple):
    states: Tensor
    actions: Tensor
    rewards: Tensor
    next_states: Tensor
    valid: Tensor
    """False where the state or the reward diverged. Those rows hold finite placeholders."""
    terminations: Tensor | None = None
    """The probability that the step ends the episode, if the model learns terminations."""


class ImaginedMDP:
    def __init__(
        self, model: Dynamics, reward: Reward | Task, real_states: Tensor, clip: bool
    ) -> None:
        """A utility needs the model's whole prediction. A task needs only the next state."""
        self.model, self.reward, self.clip = model, reward, clip
        low, high = real_states.aminmax(dim=0)
        margin = CLIP_MARGIN * (high - low) if clip else FARTHEST * model.state_scale
        self.low, self.high = low - margin, high + margin

    def step(self, states: Tensor, actions: Tensor) -> Transitions:
        """Each actor steps with one member of the model, drawn at random."""
        if isinstance(self.reward, Task):
            next_states, valid = self._advance(states, self.model.sample(states, actions))
            rewards = self.reward.reward(actions, next_states)
        else:
            predictive = self.model.predict(states, actions)
            next_states, valid = self._advance(states, predictive.sample(self.model.runtime))
            rewards = self.reward(
                Outcome(self.model, states, actions, next_states, predictive, is_imagined=True)
            )
        ends = self._terminations(next_states)
        return _without_diverged(Transitions(states, actions, rewards, next_states, valid, ends))

    def relabel(
        self, states: Tensor, actions: Tensor, next_states: Tensor, terminated: Tensor | None = None
    ) -> Transitions:
        """Real transitions with this MDP's reward."""
        if isinstance(self.reward, Task):
            rewards = self.reward.reward(actions, next_states)
        else:
            predictive = self.model.predict(states, actions)
            rewards = self.reward(Outcome(self.model, states, actions, next_states, predictive))
        valid = torch.ones_like(states[:, 0], dtype=torch.bool)
        ends = self._terminations(next_states) if terminated is None else terminated.float()
        return _without_diverged(Transitions(states, actions, rewards, next_states, valid, ends))

    def _terminations(self, next_states: Tensor) -> Tensor | None:
        termination = self.model.termination
        return termination.probability(next_states) if termination else None

    def _advance(self, states: Tensor, change: Tensor) -> tuple[Tensor, Tensor]:
        """Return the next states and which are valid. Invalid rows keep their current state."""
        next_states = self.model.advance(states, change)
        if self.clip:
            next_states = next_states.clamp(self.low, self.high)
        valid = ((next_states >= self.low) & (next_states <= self.high)).all(1)  # NaN fails both
        return torch.where(valid[:, None], next_states, states), valid


def _without_diverged(transitions: Transitions) -> Transitions:
    valid = transitions.valid & (transitions.rewards.abs() < LARGEST_REWARD)
    return transitions._replace(rewards=torch.where(valid, transitions.rewards, 0.0), valid=valid)
