import pytest
import torch
from helpers import as_module, flat, study
from torch.distributions import Normal, TanhTransform, TransformedDistribution
from torch.testing import assert_close

from lapex.rl.imagination import Transitions
from lapex.rl.sac import Agent
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime


def agent_with(states, actions, capacity, policies=1, **changes):
    settings = study().environments["half_cheetah"].exploration.policy.model_copy(update=changes)
    return Agent(states, actions, capacity, settings, Runtime(0), policies=policies)


@pytest.mark.parametrize("standardise", [False, True])
def test_an_update_follows_the_gradients_of_the_sac_losses(standardise):
    agent = agent_with(4, 2, 32, entropy_weight=0.3, standardise_rewards=standardise)
    states, after, actions = torch.randn(32, 4), torch.randn(32, 4), torch.rand(32, 2)
    rewards, valid = 5 + torch.randn(32), torch.arange(32) % 4 > 0
    agent.remember(agent.pack(Transitions(states, actions, rewards, after, valid)))
    agent.targets.initialise(agent.runtime)
    actor, targets_before = as_module(agent.actor.network), agent.targets.weights.clone()
    critics, targets = (
        [as_module(n, m) for m in (0, 1)] for n in (agent.critics.network, agent.targets)
    )
    twin = Runtime(0)
    twin.generator.set_state(agent.runtime.generator.get_state())
    noise = twin.normal(2, 2, 32).mT
    agent.update(torch.arange(32))

    def draw(where, noise):
        mean, log_spread = actor(where).chunk(2, 1)
        policy = TransformedDistribution(Normal(mean, log_spread.exp()), TanhTransform())
        drawn = (mean + log_spread.exp() * noise).tanh()
        return torch.cat([where, drawn], 1), policy.log_prob(drawn).sum(1)

    def lowest(pair, inputs):
        return torch.minimum(pair[0](inputs), pair[1](inputs))[:, 0]

    if standardise:
        rewards = (rewards - rewards[valid].mean()) / rewards[valid].std(correction=0)
    inputs, log_density = draw(after, noise[0])
    goal = (rewards + 0.99 * (lowest(targets, inputs) - 0.3 * log_density)).detach()
    for critic, gradient in zip(critics, agent.critics.gradient.weights, strict=True):
        (
            (critic(torch.cat([states, actions], 1))[:, 0] - goal)[valid].square().mean() / 2
        ).backward()
        assert_close(gradient, flat(p.grad for p in critic.parameters()), rtol=1e-3, atol=1e-4)

    updated = [as_module(agent.critics.network, member) for member in (0, 1)]
    inputs, log_density = draw(states, noise[1])
    (0.3 * log_density - lowest(updated, inputs))[valid].mean().backward()
    expected = flat(p.grad for p in actor.parameters())
    assert_close(agent.actor.gradient.weights[0], expected, rtol=1e-3, atol=1e-4)
    assert_close(
        agent.targets.weights, 0.995 * targets_before + 0.005 * agent.critics.network.weights
    )


def test_policies_side_by_side_update_as_each_would_alone(monkeypatch):
    def without_noise(agent):
        monkeypatch.setattr(agent.runtime, "normal", lambda *shape: torch.full(shape, 0.3))
        return agent

    together = without_noise(agent_with(4, 2, 16, policies=3, standardise_rewards=True))
    together.remember(torch.rand(48, together.memory.shape[1]))
    alone = [without_noise(agent_with(4, 2, 16, standardise_rewards=True)) for _ in range(3)]
    for policy, agent in enumerate(alone):
        agent.actor.network.weights[:] = together.actor.network.weights[policy]
        agent.critics.network.weights[:] = together.critics.network.weights[policy::3]
        agent.targets.weights[:] = together.targets.weights[policy::3]
        agent.remember(together.memory[policy::3])
    rows, states = together.pick_rows(), torch.randn(6, 4)
    assert (rows % 3 == torch.arange(3)[:, None]).all()
    together.update(rows)
    for policy, agent in enumerate(alone):
        agent.update(rows[policy] // 3)
        assert_close(agent.actor.gradient.weights[0], together.actor.gradient.weights[policy])
        assert_close(agent.critics.gradient.weights, together.critics.gradient.weights[policy::3])
        actions = together.sample_actions(states)[policy::3]
        assert_close(agent.sample_actions(states[policy::3]), actions)
        assert_close(agent.act(states[0].numpy()), together.act(states[0].numpy(), policy))


def test_with_the_true_dynamics_of_a_point_mass_it_beats_random_actions():
    def step(states, actions):
        velocity = 0.8 * states[:, 1:] + 0.2 * actions
        position = states[:, :1] + 0.3 * velocity
        return torch.cat([position, velocity], 1), -position[:, 0].abs()

    def mean_return(policy):
        states, total = torch.stack([torch.linspace(-1, 1, 20), torch.zeros(20)], 1), 0
        for _ in range(30):
            states, rewards = step(states, policy(states))
            total += rewards.mean()
        return total

    changes = {"hidden": (32, 32), "batch_size": 128, "target_rate": 0.05, "discount": 0.9}
    agent = agent_with(2, 1, 5000, learning_rate=0.003, **changes)
    states, actions = torch.randn(5000, 2), 2 * torch.rand(5000, 1) - 1
    after, rewards = step(states, actions)
    agent.remember(agent.pack(Transitions(states, actions, rewards, after, torch.ones(5000))))
    agent.train(1000, Loops())
    learned = mean_return(
        lambda batch: torch.stack([torch.tensor(agent.act(s.numpy())) for s in batch])
    )
    assert learned > mean_return(lambda batch: 2 * torch.rand(20, 1) - 1) / 4
