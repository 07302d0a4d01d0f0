"""Imagination and the planner learn where episodes end."""

import numpy as np
import pytest
import torch
from explorations import assert_resumes_exactly, finished
from helpers import study
from ledge import LIMIT, SETTINGS, explored, spec_of
from replay import Replaying

from lapex.rl.imagination import ImaginedMDP, Transitions
from lapex.rl.sac import Agent
from lapex.rl.termination import TerminationModel
from lapex.studies.exploration import specs
from lapex.studies.own_environment.exploring import OwnExploration
from lapex.support import state
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime

PLANNER = "laplace_last-information_planned"
TINY = {
    "schedule": {"warmup_steps": 50, "rebuild_every": 60},
    "model": {"hidden": [8], "max_steps": 6, "evidence_steps": 2},
    "policy": {"episodes": 1, "horizon": 6, "actors": 32, "hidden": [8], "updates_per_step": 1},
    "planner": {"horizon": 3, "samples": 12, "value_weight": 0.3, "value_lag": 2},
    "env_kwargs": {"stride": 0.8},
}


def fitted_to(run):
    model = TerminationModel(2, SETTINGS.exploration.model, Runtime(0))
    model.fit(run.buffer, Loops())
    return model


def test_the_classifier_finds_the_edges_and_ignores_the_time_limit():
    model = fitted_to(explored(steps=1000))
    positions = torch.tensor([-1.2, -0.6, 0, 0.6, 1.2], dtype=torch.float64)
    for clock in (0.5, 0.1 * LIMIT):
        found = model.probability(torch.stack([positions, torch.full((5,), clock)], 1))
        assert found.tolist() == pytest.approx([1, 0, 0, 0, 1], abs=0.1)
    paths = torch.tensor([[[0, 0.5], [0, 0.5]], [[1.2, 0.6], [0.3, 0.6]], [[0, 0.7], [0, 0.7]]])
    np.testing.assert_allclose(model.survival(paths).T, [[1, 1, 0, 0], [1, 1, 1, 1]], atol=0.05)


def test_without_a_real_termination_no_imagined_episode_ends():
    run = explored(env_kwargs={"stride": 0.01})
    assert (run.ends == 1).any()
    assert not fitted_to(run).probability(10 * torch.randn(50, 2)).any()


@pytest.mark.parametrize("explorer", [PLANNER, "ensemble-renyi"])
def test_an_explorer_that_learns_terminations_falls_less_often(explorer):
    small = {
        "schedule": {"warmup_steps": 300, "rebuild_every": 1000},
        "model": {"hidden": [16, 16]},
        "planner": {"horizon": 5, "samples": 32},
        "policy": {"hidden": [32, 32]},
    }
    aware, unaware = (
        explored(explorer, 450, learn_terminations=learns, **small).buffer.terminated[300:].sum()
        for learns in (True, False)
    )
    assert aware < unaware / 2


def test_an_imagined_actor_that_falls_starts_again():
    run = explored("ensemble-variance", 301, schedule={"warmup_steps": 300}, policy=TINY["policy"])
    builder, real = run.explorer.planner, run.buffer.tensors(torch.device("cpu"))
    mdp = ImaginedMDP(builder.model, run.explorer.utility, real[2], clip=True)
    builder.starts[:] = torch.tensor([-0.25, 0.0])
    builder.states[:16], builder.states[16:] = torch.tensor([[0.9, 1.0], [0.0, 1.0]])
    builder.imagined_step(mdp, lambda states: torch.ones(len(states), 1))()
    np.testing.assert_allclose(builder.states[:, 0], [-0.25] * 16 + [0.4] * 16, atol=0.1)


@pytest.mark.parametrize("offset", [-5.0, 5.0])
def test_a_terminal_state_is_worth_the_lowest_reward_for_ever(offset):
    changes = {"discount": 0.5, "standardise_rewards": False, "learning_rate": 0.03}
    agent = Agent(1, 1, 2, SETTINGS.exploration.policy.model_copy(update=changes), Runtime(0), True)
    states, actions, ones = torch.tensor([[-1.0], [1.0]]), torch.zeros(2, 1), torch.ones(2)
    rewards = offset + torch.tensor([0.0, 1.0])
    agent.remember(agent.pack(Transitions(states, actions, rewards, states, ones, ones)))
    agent.train(200, Loops())
    values = agent.critics.network(torch.cat([states, actions], 1))[0, :, 0]
    np.testing.assert_allclose(values, rewards + 0.5 * offset / (1 - 0.5), atol=0.05)


@pytest.mark.parametrize("explorer", [PLANNER, "ensemble-renyi", "map-prediction_error_reactive"])
def test_a_run_with_terminations_resumes_exactly(explorer):
    assert_resumes_exactly(lambda: OwnExploration(spec_of(explorer, 70, **TINY), Runtime(0)))


@pytest.mark.parametrize("explorer", [PLANNER, "ensemble-renyi"])
def test_replay_with_terminations_equals_eager_mode(recorded_graphs, explorer):
    eager, replayed = (
        finished(OwnExploration(spec_of(explorer, 70, **TINY), kind(0)))
        for kind in (Runtime, Replaying)
    )
    assert eager.buffer.terminated[:50].any() and recorded_graphs.replays > 10
    np.testing.assert_equal(state.capture(replayed), state.capture(eager))


@pytest.mark.parametrize("explorer", [PLANNER, "ensemble-renyi"])
def test_chapter_4_does_not_have_the_setting(explorer):
    assert not specs.exploration(study("thesis"), "ant_maze", explorer).learn_terminations
