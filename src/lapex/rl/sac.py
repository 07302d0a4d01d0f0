"""Soft actor-critic (Haarnoja et al. 2018) with a fixed entropy weight and twin critics.

The two critics are members of one network. Gradients come from `MLP`'s backward sweep, not from
autograd. An update has fixed shapes and never waits for the device, so a CUDA graph can replay it.

An agent can learn several independent policies side by side, as further members of its networks.
Rows of states and of the memory then take turns: row i belongs to policy i modulo their number.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lapex.estimators.scaled import Scaler
from lapex.networks.adam import Adam
from lapex.networks.mlp import MLP, Trace
from lapex.rl.imagination import Transitions
from lapex.rl.settings import PolicySettings
from lapex.support.errors import Diverged
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime

LOG_SPREAD_RANGE = (-20.0, 2.0)


class Learner:
    saved = ("network", "optimiser")

    def __init__(self, network: MLP, rate: float) -> None:
        self.network, self.optimiser = network, Adam(network.weights, rate)
        self.gradient = network.with_weights(torch.zeros_like(network.weights))

    def descend(self, trace: Trace, output_gradient: Tensor) -> None:
        self.network.weight_gradient(trace, output_gradient, into=self.gradient)
        self.optimiser.step(self.gradient.weights)


class Draw(NamedTuple):
    """actions = tanh(mean + offset), where offset = spread · noise.

    Each is (policies, rows, actions).
    """

    actions: Tensor
    offset: Tensor
    noise: Tensor
    log_spread: Tensor
    trace: Trace

    @property
    def log_density(self) -> Tensor:
        """(policies, rows, 1)"""
        slope = (1 + 1e-6) - self.actions.square()
        terms = torch.addcmul(slope.log_() + self.log_spread, self.noise, self.noise, value=0.5)
        return -0.5 * math.log(2 * math.pi) * terms.shape[2] - terms.sum(2, keepdim=True)


def _for_both_twins(inputs: Tensor) -> Tensor:
    """(policies, rows, n) → (2 · policies, rows, n)"""
    return inputs.expand(2, -1, -1, -1).flatten(0, 1)


def _by_twin(values: Tensor) -> Tensor:
    """(2 · policies, rows, n) → (2, policies, rows, n)"""
    return values.unflatten(0, (2, -1))


class Agent:
    saved = ("actor", "critics", "targets", "scaler", "memory", "stored")

    def __init__(
        self,
        states: int,
        actions: int,
        capacity: int,
        settings: PolicySettings,
        runtime: Runtime,
        has_terminations: bool = False,
        policies: int = 1,
    ) -> None:
        """`states` and `actions` are dimensions. Each policy remembers `capacity` transitions."""
        self.states, self.actions, self.settings, self.runtime = states, actions, settings, runtime
        self.policies = policies
        actor = MLP.random((states, *settings.hidden, 2 * actions), "relu", policies, runtime)
        # Every policy's first critic comes before any second one.
        critics = MLP.random((states + actions, *settings.hidden, 1), "relu", 2 * policies, runtime)
        self.actor = Learner(actor, settings.learning_rate)
        self.critics = Learner(critics, settings.learning_rate)
        self.targets = critics.with_weights(critics.weights.clone())
        self.scaler = Scaler(states, runtime.device)
        self.widths = [states + actions, states, int(has_terminations), 1, 1]
        self.memory = torch.zeros(policies * capacity, sum(self.widths), device=runtime.device)
        """Rows of standardised state, action, standardised next state, the probability of
        termination if there is one, reward and validity."""
        self.stored = 0

    def reinitialise(self) -> None:
        for learner in (self.actor, self.critics):
            learner.network.initialise(self.runtime)
            learner.optimiser.reset()
        self.targets.weights.copy_(self.critics.network.weights)

    def forget(self, real_states: Tensor) -> None:
        """Empty the replay memory, and fit the standardisation of states to `real_states`."""
        self.scaler.fit(real_states)
        self.stored = 0

    def pack(self, transitions: Transitions) -> Tensor:
        """Transitions as rows of the memory."""
        states, actions, rewards, next_states, valid, terminations = transitions
        columns = [self._standardise(states), actions, self._standardise(next_states)]
        if terminations is not None:
            columns.append(terminations[:, None])
        return torch.cat([*columns, rewards[:, None], valid[:, None]], 1)

    def _standardise(self, states: Tensor) -> Tensor:
        return self.scaler(states).float()

    def remember(self, rows: Tensor) -> None:
        self.memory[self.stored : self.stored + len(rows)] = rows
        self.stored += len(rows)

    def act(self, state: np.ndarray, policy: int = 0) -> np.ndarray:
        """Return the mean action for one real state, or a sampled one if `act_with_noise`."""
        states = self._standardise(torch.tensor(state[None], device=self.runtime.device))
        if self.settings.act_with_noise:
            action = self._draw(states).actions[policy, 0].cpu().numpy()
        else:
            action = self.actor.network(states)[policy, 0, : self.actions].tanh().cpu().numpy()
        if not np.isfinite(action).all():
            raise Diverged("The policy diverged: its action isn't finite.")
        return action

    def sample_actions(self, states: Tensor) -> Tensor:
        """Draw an action (rows, actions) for each state, from the policy whose turn it is."""
        by_policy = self._standardise(states).unflatten(0, (-1, self.policies)).transpose(0, 1)
        return self._draw(by_policy).actions.transpose(0, 1).flatten(0, 1)

    def _draw(self, states: Tensor) -> Draw:
        trace = self.actor.network.trace(states)
        mean, log_spread = trace.output.chunk(2, 2)
        log_spread = log_spread.clamp(*LOG_SPREAD_RANGE)
        noise = self.runtime.normal(*mean.mT.shape).mT  # laid out as the outputs are
        offset = log_spread.exp().mul_(noise)
        return Draw((mean + offset).tanh_(), offset, noise, log_spread, trace)

    def pick_rows(self) -> Tensor:
        """Draw a batch of its own rows for each policy: (policies, batch size)."""
        policies = self.policies
        turns = self.runtime.integers(self.stored // policies, policies, self.settings.batch_size)
        return policies * turns + torch.arange(policies, device=turns.device)[:, None]

    def train(self, updates: int, loops: Loops) -> None:
        update = self.runtime.replayed(self.update)
        for _ in loops.range("updates", updates):
            update(self.pick_rows())

    def update(self, rows: Tensor) -> None:
        """One step each for the critics, the actor and the targets, on these rows of the memory."""
        batch = self.memory.index_select(0, rows.flatten()).unflatten(0, (self.policies, -1))
        pairs, next_states, terminations, rewards, valid = batch.split(self.widths, 2)
        weights = valid / valid.sum(1, keepdim=True).clamp_(min=1)
        if self.settings.standardise_rewards:
            rewards = rewards - (weights * rewards).sum(1, keepdim=True)
            rewards *= ((weights * rewards.square()).sum(1, keepdim=True) + 1e-20).rsqrt()
        self._update_critics(pairs, rewards, next_states, terminations, weights)
        self._update_actor(pairs[..., : self.states], weights)
        self.targets.weights.lerp_(self.critics.network.weights, self.settings.target_rate)

    def _update_critics(
        self,
        pairs: Tensor,
        rewards: Tensor,
        next_states: Tensor,
        terminations: Tensor,
        weights: Tensor,
    ) -> None:
        """Descend ½ (Q(s, a) − r − γ (min Q'(s', a') − α log π(a' | s')))².

        A terminal state is worth the batch's lowest reward at every later step. The usual value of
        0 would attract the policy wherever rewards are negative, and a utility's zero is arbitrary.
        """
        draw = self._draw(next_states)
        next_pairs = torch.cat([next_states, draw.actions], 2)
        values = _by_twin(self.targets(_for_both_twins(next_pairs))).amin(0)
        values.sub_(draw.log_density, alpha=self.settings.entropy_weight)
        if terminations.numel():
            lowest = torch.where(weights > 0, rewards, rewards.amax()).amin(1, keepdim=True)
            values.lerp_(lowest / (1 - self.settings.discount), terminations)
        trace = self.critics.network.trace(_for_both_twins(pairs))
        errors = _by_twin(trace.output) - rewards.add(values, alpha=self.settings.discount)
        self.critics.descend(trace, errors.mul_(weights).flatten(0, 1))

    def _update_actor(self, states: Tensor, weights: Tensor) -> None:
        """Descend α log π(a | s) − min Q(s, a), through the drawn action."""
        alpha, draw = self.settings.entropy_weight, self._draw(states)
        trace = self.critics.network.trace(_for_both_twins(torch.cat([states, draw.actions], 2)))
        first, second = trace.output.chunk(2)
        first_is_lower = first <= second
        lower = torch.cat([first_is_lower, ~first_is_lower]).to(states.dtype)
        slopes = self.critics.network.input_gradient(trace, lower)[..., self.states :]
        value_slope = _by_twin(slopes).sum(0)
        by_mean = (draw.actions.square() - 1).mul_(value_slope).add_(draw.actions, alpha=2 * alpha)
        unclamped = draw.log_spread == draw.trace.output[..., self.actions :]
        by_log_spread = (by_mean * draw.offset).sub_(alpha).mul_(unclamped)
        self.actor.descend(draw.trace, torch.cat([by_mean, by_log_spread], 2).mul_(weights))
