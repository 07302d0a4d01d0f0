"""An explorer that plans for information before each real step. The thesis doesn't have it.

No policy is trained. The cross-entropy method searches for the actions whose predicted path gains
the most information, as in OPAX (Sukhija et al. 2023), which uses an ensemble.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lapex.environments.base import Environment
from lapex.exploration.buffer import Buffer
from lapex.exploration.cross_entropy import CrossEntropySearch
from lapex.exploration.dynamics import Dynamics
from lapex.exploration.explorers.base import Explorer
from lapex.exploration.explorers.maps import uncertainty_map
from lapex.exploration.horizon_value import HorizonValue
from lapex.exploration.information import information_of
from lapex.loops import Loops
from lapex.runtime import Runtime, Step
from lapex.settings.exploration import DynamicsSettings, PlannerSettings

MEASURED_ROWS = 1024
"""The buffer's mean variance is taken over at most this many rows, evenly spaced."""


class Planned(Explorer):
    saved = (*Explorer.saved, "runtime", "model", "information", "value", "search")

    def __init__(
        self, environment: Environment, settings: dict[str, Any], runtime: Runtime
    ) -> None:
        super().__init__(environment, settings, runtime)
        self.runtime, self.settings = runtime, PlannerSettings.parse(settings["planner"])
        model_settings = DynamicsSettings.parse(settings["model"])
        method, terminations = settings["method"], settings.get("learn_terminations", False)
        self.model = Dynamics(method, environment, model_settings, runtime, terminations)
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
        self.information.observe(state, self.search.action)

    def _score(self, state: Tensor, sequences: Tensor) -> Tensor:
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

    def snapshot(self) -> dict[str, Any]:
        return uncertainty_map(self.model, self.environment)
