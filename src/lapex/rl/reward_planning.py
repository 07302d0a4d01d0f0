"""Model-predictive control for an environment's own reward, in a model learned from a buffer."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from lapex.estimators.scaled import ScaledEstimator
from lapex.rl.buffer import Buffer
from lapex.rl.cross_entropy import CrossEntropySearch
from lapex.rl.discrete_actions import as_taken
from lapex.rl.dynamics import change_of
from lapex.rl.settings import EVALUATOR, DynamicsSettings, SearchSettings
from lapex.rl.termination import TerminationModel
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime


class WorldModel:
    """An ensemble for the change of state and the reward, and a classifier for termination."""

    def __init__(
        self, state_size: int, action_size: int, settings: DynamicsSettings, runtime: Runtime
    ) -> None:
        self.action_size, self.runtime = action_size, runtime
        inputs, outputs = state_size + action_size, state_size + 1
        self.dynamics = ScaledEstimator(EVALUATOR, inputs, outputs, settings, runtime)
        self.termination = TerminationModel(state_size, settings, runtime)

    def fit(self, buffer: Buffer, rewards: np.ndarray) -> None:
        device = self.runtime.device
        states, actions, next_states = buffer.tensors(device)
        reward_column = torch.tensor(rewards[:, None], dtype=torch.float32, device=device)
        targets = torch.cat([change_of(states, next_states), reward_column], 1)
        self.dynamics.fit(torch.cat([states, actions], 1), targets, Loops())
        self.termination.fit(buffer, Loops())
        if not self.termination.has_seen_termination:  # so that the classifier itself says "never"
            self.termination.train(next_states, buffer.terminations(device), Loops())

    def returns(self, state: Tensor, sequences: Tensor) -> Tensor:
        """The expected return (n,) of each sequence (horizon, action size, n), on its mean path."""
        dynamics, states = self.dynamics, state.expand(sequences.shape[2], -1)
        rewards, path = [], []
        for actions in sequences.mT:
            inputs = dynamics.standardise(torch.cat([states, actions], 1))
            means, _ = dynamics.estimator.network(inputs).chunk(2, -1)
            predicted = dynamics.targets.invert(means.mean(0))
            states = states + predicted[:, :-1]
            rewards.append(predicted[:, -1])
            path.append(states)
        return (torch.stack(rewards) * self.termination.survival(torch.stack(path))[:-1]).sum(0)


class RewardPlanner:
    """Searches before each real step for the actions with the highest return in the model."""

    def __init__(
        self, model: WorldModel, settings: SearchSettings, choices: Sequence[int] = ()
    ) -> None:
        self.model, self.choices = model, choices
        self.search = CrossEntropySearch(model.action_size, settings, model.runtime)

    @torch.inference_mode()
    def act(self, state: np.ndarray, is_first_step: bool) -> np.ndarray:
        if is_first_step:
            self.search.reset()
        start = torch.tensor(state, device=self.model.runtime.device)
        self.search.search(
            lambda sequences: self.model.returns(start, as_taken(sequences, self.choices, 1))
        )
        return self.search.action.cpu().numpy().copy()
