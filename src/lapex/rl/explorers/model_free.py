"""A baseline of Figure 4.8: ordinary SAC on one task's reward, with one update per real step."""

import numpy as np
import torch

from lapex.rl.buffer import Buffer
from lapex.rl.environments.base import Environment
from lapex.rl.episodes import play
from lapex.rl.explorers.base import Explorer, Snapshot
from lapex.rl.imagination import Transitions
from lapex.rl.sac import Agent
from lapex.rl.specs import ModelFreeSpec
from lapex.support.loops import Loops
from lapex.support.randomness import stream_seed
from lapex.support.runtime import Runtime

SCORED_EPISODES = 3


class ModelFree(Explorer):
    saved = (*Explorer.saved, "runtime", "agent", "updates_due")

    def __init__(self, environment: Environment, spec: ModelFreeSpec, runtime: Runtime) -> None:
        super().__init__(environment, spec, runtime)
        self.runtime, self.task = runtime, environment.tasks[spec.task]
        sizes = environment.state_size, environment.action_size, spec.schedule.steps
        self.agent = Agent(*sizes, spec.policy, runtime)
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

    def snapshot(self) -> Snapshot:
        """Measure the return of the agent's policy in a separate copy of the environment."""
        seed = stream_seed(self.runtime.seed, "own policy", self.agent.stored)
        environment = type(self.environment)(self.environment.settings, seed)
        episodes = [play(environment, self.agent.act, self.task) for _ in range(SCORED_EPISODES)]
        return {"own_return": float(np.mean([episode.rewards.sum() for episode in episodes]))}
