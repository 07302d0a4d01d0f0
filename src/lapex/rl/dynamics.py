"""A transition model (thesis section 4.3.1): any estimator, fitted to the change of state."""

import math

import torch
from torch import Tensor

from lapex.estimators.predictive import Predictive
from lapex.estimators.scaled import ScaledEstimator
from lapex.rl.buffer import Buffer
from lapex.rl.discrete_actions import as_taken
from lapex.rl.environments.base import Environment
from lapex.rl.settings import DynamicsSettings
from lapex.rl.termination import TerminationModel
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime


def change_of(states: Tensor, next_states: Tensor) -> Tensor:
    """The change in float32. It is rounded after subtracting, so large states keep small ones."""
    return (next_states - states).float()


class Dynamics:
    saved = ("scaled", "trainer", "termination")

    def __init__(
        self,
        method: str,
        environment: Environment,
        settings: DynamicsSettings,
        runtime: Runtime,
        learn_terminations: bool = False,
    ) -> None:
        self.runtime, self.state_size = runtime, environment.state_size
        self.choices = environment.choices
        inputs = self.state_size + environment.action_size
        self.scaled = ScaledEstimator(method, inputs, self.state_size, settings, runtime)
        self.trainer = self.scaled.estimator.trainer
        self.max_variance = math.exp(max(settings.log_variance_range or [math.inf]))
        self.termination = (
            TerminationModel(self.state_size, settings, runtime) if learn_terminations else None
        )

    def fit(self, buffer: Buffer, loops: Loops) -> None:
        states, actions, next_states = buffer.tensors(self.runtime.device)
        self.scaled.fit(torch.cat([states, actions], 1), change_of(states, next_states), loops)
        if self.termination:
            self.termination.fit(buffer, loops)

    def _inputs(self, states: Tensor, actions: Tensor) -> Tensor:
        return torch.cat([states, as_taken(actions, self.choices)], 1)

    def predict(self, states: Tensor, actions: Tensor) -> Predictive:
        """The distribution of the standardised change."""
        return self.scaled.predict(self._inputs(states, actions))

    def sample(self, states: Tensor, actions: Tensor) -> Tensor:
        """One draw of the standardised change for each row."""
        return self.scaled.sample(self._inputs(states, actions))

    def change(self, states: Tensor, next_states: Tensor) -> Tensor:
        """The standardised change from one state to the next."""
        return self.scaled.targets(change_of(states, next_states))

    def advance(self, states: Tensor, change: Tensor) -> Tensor:
        return states + self.scaled.targets.invert(change)

    @property
    def state_scale(self) -> Tensor:
        return self.scaled.inputs.scale[: self.state_size]
