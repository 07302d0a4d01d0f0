"""A baseline of Figure 4.8: ordinary SAC on one task's reward, with one update per real step."""

from typing import Any

import numpy as np
import torch

from lapex.environments.base import Environment
from lapex.exploration.buffer import Buffer
from lapex.exploration.episodes import play
from lapex.exploration.explorers.base import Explorer
from lapex.exploration.imagination import Transitions
from lapex.exploration.sac import Agent
from lapex.loops import Loops
from lapex.randomness import stream_seed
from lapex.runtime import Runtime
from lapex.settings.exploration import PolicySettings

SCORED_EPISODES = 3


class ModelFree(Explorer):
    saved = (*Explorer.saved, "runtime", "agent", "updates_due")

    def __init__(
        self, environment: Environment, settings: dict[str, Any], runtime: Runtime
    ) -> None:
        super().__init__(environment, settings, runtime)
        self.runtime, self.task = runtime, environment.tasks[settings["utility"]]
        sizes = environment.state_size, environment.action_size, settings["schedule"]["steps"]
        self.agent = Agent(*sizes, PolicySettings.parse(settings["policy"]), runtime)
        self.updates_due = 0

    def rebuild(self, buffer: Buffer, loops: Loops) -> None:
        if loops.first("remember"):
            states, actions, next_states = buffer.tensors(self.runtime.device)
            rewards = self.task.reward(actions, next_states)
            real = Transitions(states, actions, rewards, next_states, rewards.isfinite())
            self.updates_due = buffer.size - self.agent.stored
            self.agent.forget(states)
            self.agent.remember(self.agent.pack(real))
        self.agent.train(self.updates_due, loops)

    def act(self, state: np.ndarray) -> np.ndarray:
        states = torch.tensor(state[None], device=self.runtime.device)
        return self.agent.sample_actions(states)[0].cpu().numpy()

    def snapshot(self) -> dict[str, Any]:
        """Measure the return of the agent's policy in a separate copy of the environment."""
        seed = stream_seed(self.runtime.seed, "own policy", self.agent.stored)
        environment = type(self.environment)(self.environment.settings, seed)
        episodes = [play(environment, self.agent.act, self.task) for _ in range(SCORED_EPISODES)]
        return {"own_return": float(np.mean([episode.rewards.sum() for episode in episodes]))}
