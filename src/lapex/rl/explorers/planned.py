"""An explorer that plans for information before each real step. The thesis doesn't have it.

No policy is trained. The cross-entropy method searches for the actions whose predicted path gains
the most information, as in OPAX (Sukhija et al. 2023), which uses an ensemble.
"""

import math

import numpy as np
import torch
from torch import Tensor

from lapex.rl.buffer import Buffer
from lapex.rl.cross_entropy import CrossEntropySearch
from lapex.rl.discrete_actions import as_taken
from lapex.rl.dynamics import Dynamics
from lapex.rl.environments.base import Environment
from lapex.rl.explorers.base import Explorer, Snapshot
from lapex.rl.explorers.maps import uncertainty_map
from lapex.rl.horizon_value import HorizonValue
from lapex.rl.information import information_of
from lapex.rl.specs import PlannerSpec
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime, Step

MEASURED_ROWS = 1024
"""The buffer's mean variance is taken over at most this many rows, evenly spaced."""


class Planned(Explorer):
    saved = (*Explorer.saved, "runtime", "model", "information", "value", "search")

    def __init__(self, environment: Environment, spec: PlannerSpec, runtime: Runtime) -> None:
        super().__init__(environment, spec, runtime)
        self.runtime, self.settings = runtime, spec.planner
        self.model = Dynamics(
            spec.method, environment, spec.model, runtime, spec.learn_terminations
        )
        self.information = information_of(self.model)
        self.value = HorizonValue(self.settings.value_lag)
        self.search = CrossEntropySearch(environment.action_size, self.settings, runtime)
        self._replayed_plan: Step | None = None

    def rebuild(self, buffer: Buffer, loops: Loops) -> None:
        self._replayed_plan = None  # a CUDA graph must not outlive the training's graph
        self.model.fit(buffer, loops)
        states, actions, next_states = buffer.tensors(self.runtime.device)
        stride = math.ceil(buffer.size / MEASURED_ROWS)
        self.information.start(states[::stride].T, actions[::stride].T)
        if self.settings.value_weight:
            self.value.fit(states, next_states)

    @torch.inference_mode()
    def act(self, state: np.ndarray) -> np.ndarray:
        if self.environment.elapsed == 0:
            self.search.reset()
        self._replayed_plan = self._replayed_plan or self.runtime.replayed(self._plan)
        self._replayed_plan(torch.tensor(state, device=self.runtime.device))
        return self.search.action.cpu().numpy().copy()

    def _plan(self, state: Tensor) -> None:
        self.search.search(lambda sequences: self._score(state, sequences))
        self.information.observe(state, as_taken(self.search.action, self.model.choices))

    def _score(self, state: Tensor, sequences: Tensor) -> Tensor:
        sequences = as_taken(sequences, self.model.choices, axis=1)
        starts = state[:, None].expand(-1, sequences.shape[2])
        information, path = self.information.along(starts, sequences)
        value_weight: float | Tensor = self.settings.value_weight
        if termination := self.model.termination:  # nothing is gained after the episode has ended
            survival = termination.survival(torch.stack(path).mT)
            information, value_weight = information * survival[:-1], value_weight * survival[-1]
        scores = information.mean(0)
        if self.settings.value_weight:
            scores += value_weight * self.value(path[-1])
        return scores

    def snapshot(self) -> Snapshot:
        return uncertainty_map(self.model, self.environment)
