"""Algorithm 3: learn a policy for a reward, inside a model of the environment."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from lapex.rl.buffer import Buffer
from lapex.rl.dynamics import Dynamics
from lapex.rl.environments.base import Environment, Task
from lapex.rl.imagination import ImaginedMDP
from lapex.rl.sac import Agent
from lapex.rl.settings import PolicySettings
from lapex.rl.utilities.base import Reward
from lapex.support.loops import Loops


class PolicyBuilder:
    """A model f, a policy π, and the imagined actors that train the policy inside the model."""

    saved = ("runtime", "model", "agent", "states", "starts")

    def __init__(
        self,
        model: Dynamics,
        environment: Environment,
        real_steps: int,
        settings: PolicySettings,
        policies: int = 1,
    ) -> None:
        """`real_steps` is the largest number of transitions that the buffer will hold.

        Several `policies` learn side by side. They share the model, and each has its own actors.
        """
        self.model, self.settings, self.runtime = model, settings, model.runtime
        capacity = real_steps + settings.imagined_steps * settings.actors
        sizes = environment.state_size, environment.action_size
        has_terminations = bool(model.termination)
        self.agent = Agent(*sizes, capacity, settings, self.runtime, has_terminations, policies)
        actors = policies * settings.actors
        states: np.ndarray = np.zeros((actors, sizes[0]), environment.state_type)
        self.states = torch.tensor(states, device=self.runtime.device)
        self.starts = self.states.clone()
        """Where the actors were last placed. One whose episode terminates starts there again."""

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
        real = self.real_transitions(buffer)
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

    def real_transitions(self, buffer: Buffer) -> list[Tensor]:
        """The states, actions and next states, and the terminations if the model learns them."""
        device = self.runtime.device
        terminations = [buffer.terminations(device)] if self.model.termination else []
        return buffer.tensors(device) + terminations

    def start_from_real_transitions(
        self, real: list[Tensor], reward: Reward | Task, loops: Loops
    ) -> ImaginedMDP:
        """Reset the agent, and fill its replay memory with real transitions under this reward."""
        # Imagination must be able to reach terminal states, which only occur as next states.
        reached = torch.cat([real[0], real[2]]) if self.model.termination else real[0]
        mdp = ImaginedMDP(self.model, reward, reached, self.settings.clip_states)
        if loops.first("new agent"):
            if not self.settings.warm_start:
                self.agent.reinitialise()
            self.agent.forget(real[0])
        if self.settings.imagined_only and not self.settings.real_updates:
            return mdp  # nothing would learn from the real transitions
        chunks = list(zip(*(tensor.split(self.settings.actors) for tensor in real), strict=True))
        for index in loops.range("relabelling", len(chunks)):
            rows = self.agent.pack(mdp.relabel(*chunks[index]))
            self.agent.remember(rows.repeat_interleave(self.agent.policies, 0))
        return mdp

    def place_actors(self, start: Tensor, real_states: Tensor) -> None:
        self.states[:] = start
        branching_each = round(self.settings.branch_share * self.settings.actors)
        if branching := self.agent.policies * branching_each:
            picked = self.runtime.integers(len(real_states), branching)
            self.states[:branching] = real_states[picked]
        self.starts.copy_(self.states)

    def random_actions(self, states: Tensor) -> Tensor:
        return 2 * self.runtime.uniform(len(states), self.agent.actions) - 1

    def imagined_step(
        self, mdp: ImaginedMDP, choose: Callable[[Tensor], Tensor]
    ) -> Callable[[], Tensor]:
        """A function that moves the actors one step, and returns rows for the agent's memory."""
        rows = self.agent.memory.new_empty(len(self.states), self.agent.memory.shape[1])

        def step() -> None:
            transitions = mdp.step(self.states, choose(self.states))
            rows.copy_(self.agent.pack(transitions))
            next_states = transitions.next_states
            if transitions.terminations is not None:
                has_ended = transitions.terminations[:, None] > 0.5
                next_states = torch.where(has_ended, self.starts, next_states)
            self.states.copy_(next_states)

        replay = self.runtime.replayed(step)

        def imagine() -> Tensor:
            replay()
            return rows

        return imagine
