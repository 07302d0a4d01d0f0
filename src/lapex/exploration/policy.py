"""Algorithm 3: learn a policy for a reward, inside a model of the environment."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from lapex.environments.base import Environment, Task
from lapex.exploration.buffer import Buffer
from lapex.exploration.dynamics import Dynamics
from lapex.exploration.imagination import ImaginedMDP
from lapex.exploration.sac import Agent
from lapex.exploration.utilities.base import Reward
from lapex.loops import Loops
from lapex.settings.exploration import PolicySettings


class PolicyBuilder:
    """A model f, a policy π, and the imagined actors that train the policy inside the model."""

    saved = ("runtime", "model", "agent", "states")

    def __init__(
        self, model: Dynamics, environment: Environment, real_steps: int, settings: PolicySettings
    ) -> None:
        """`real_steps` is the largest number of transitions that the buffer will hold."""
        self.model, self.settings, self.runtime = model, settings, model.runtime
        capacity = real_steps + settings.imagined_steps * settings.actors
        sizes = environment.state_size, environment.action_size
        self.agent = Agent(*sizes, capacity, settings, self.runtime)
        self.states = torch.zeros(settings.actors, sizes[0], device=self.runtime.device)

    def build_policy(
        self,
        buffer: Buffer,
        start: np.ndarray,
        reward: Reward | Task,
        loops: Loops,
        refit: bool = True,
    ) -> None:
        """Algorithm 3. Afterwards, `agent.act` is the policy."""
        settings, agent = self.settings, self.agent
        if refit:
            self.model.fit(buffer, loops)
        real = buffer.tensors(self.runtime.device)
        mdp = self.start_from_real_transitions(real, reward, loops)
        agent.train(settings.real_updates, loops)
        if settings.imagined_only and loops.first("clear memory"):
            agent.stored = 0

        act_at_random = self.imagined_step(mdp, self.random_actions)
        act_on_policy = self.imagined_step(mdp, agent.sample_actions)
        update = self.runtime.replayed(agent.update)
        start_state = torch.tensor(start, device=self.runtime.device)
        for step in loops.range("imagining", settings.imagined_steps):
            episode, elapsed = divmod(step, settings.horizon)
            if elapsed == 0:
                self.place_actors(start_state, real[0])
            imagine = act_at_random if episode < settings.warmup_episodes else act_on_policy
            agent.remember(imagine())
            for _ in range(settings.updates_per_step):
                update(agent.pick_rows())

    def start_from_real_transitions(
        self, real: list[Tensor], reward: Reward | Task, loops: Loops
    ) -> ImaginedMDP:
        """Reset the agent, and fill its replay memory with real transitions under this reward."""
        mdp = ImaginedMDP(self.model, reward, real[0], self.settings.clip_states)
        if loops.first("new agent"):
            if not self.settings.warm_start:
                self.agent.reinitialise()
            self.agent.forget(real[0])
        if self.settings.imagined_only and not self.settings.real_updates:
            return mdp  # nothing would learn from the real transitions
        chunks = list(zip(*(tensor.split(self.settings.actors) for tensor in real), strict=True))
        for index in loops.range("relabelling", len(chunks)):
            self.agent.remember(self.agent.pack(mdp.relabel(*chunks[index])))
        return mdp

    def place_actors(self, start: Tensor, real_states: Tensor) -> None:
        self.states[:] = start
        if branching := round(self.settings.branch_share * len(self.states)):
            picked = self.runtime.integers(len(real_states), branching)
            self.states[:branching] = real_states[picked]

    def random_actions(self, states: Tensor) -> Tensor:
        return 2 * self.runtime.uniform(len(states), self.agent.actions) - 1

    def imagined_step(
        self, mdp: ImaginedMDP, choose: Callable[[Tensor], Tensor]
    ) -> Callable[[], Tensor]:
        """A function that moves the actors one step, and returns rows for the agent's memory."""
        rows = self.states.new_empty(len(self.states), self.agent.memory.shape[1])

        def step() -> None:
            transitions = mdp.step(self.states, choose(self.states))
            rows.copy_(self.agent.pack(transitions))
            self.states.copy_(transitions.next_states)

        replay = self.runtime.replayed(step)

        def imagine() -> Tensor:
            replay()
            return rows

        return imagine
