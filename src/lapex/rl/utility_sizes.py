"""The size of each utility compared with SAC's entropy term, which the utility must outweigh.

SAC maximises the utility plus α times the policy's entropy. An action that is better by much less
than α hardly changes the policy, which then stays as random as it began.
"""

from functools import partial

import torch

from lapex.rl.buffer import Buffer
from lapex.rl.dynamics import Dynamics
from lapex.rl.environments.base import Environment
from lapex.rl.imagination import ImaginedMDP
from lapex.rl.settings import ExplorationSettings
from lapex.support.registry import UTILITIES

STARTS = 4
"""The number of buffer states that the rollouts start from."""


def utility_sizes(
    model: Dynamics,
    utility: str,
    environment: Environment,
    buffer: Buffer,
    settings: ExplorationSettings,
) -> dict[str, float]:
    """Measure the utility along random rollouts in a fitted model, as a new policy would see it.

    The spreads are standard deviations among the actors that share a start state.
    """
    runtime, policy = model.runtime, settings.policy
    real_states = buffer.tensors(runtime.device)[0]
    reward = partial(UTILITIES[utility].load(), settings=settings.utility)
    mdp = ImaginedMDP(model, reward, real_states, policy.clip_states)
    starts = real_states[runtime.integers(buffer.size, STARTS)]
    states, steps = starts.repeat_interleave(max(2, policy.actors // STARTS), 0), []
    for _ in range(policy.horizon):
        actions = 2 * runtime.uniform(len(states), environment.action_size) - 1
        transitions = mdp.step(states, actions)
        states = transitions.next_states
        steps.append(transitions.rewards.view(STARTS, -1).double())
    rewards = torch.stack(steps)
    return {
        "median": float(rewards.median()),
        "first_step_spread": float(rewards[0].std(1).mean()),
        "rollout_spread": float(rewards.mean(0).std(1).mean()),
    }
