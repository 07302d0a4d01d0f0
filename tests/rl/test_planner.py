"""The explorer that plans for information, and the noise and the search that it is built from."""

import numpy as np
import pytest
import torch
from explorations import CPU, exploration, finished, short_study
from scipy import signal

from lapex.estimators.laplace.online import OnlineCovariance
from lapex.rl.cross_entropy import CrossEntropySearch
from lapex.rl.explore import Exploration
from lapex.rl.horizon_value import HorizonValue, persistence
from lapex.rl.information import Information, OnlineInformation
from lapex.rl.noise import coloured
from lapex.rl.settings import SearchSettings
from lapex.studies.exploration import specs
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime

PLANNER = "laplace_last-information_planned"


@pytest.mark.parametrize("exponent", [0, 0.25, 1, 2])
def test_coloured_noise_has_its_spectrum_and_unit_variance(exponent):
    noise = coloured(np.random.default_rng(0).standard_normal((256, 2000)), exponent)
    frequencies, power = signal.periodogram(noise, axis=0)
    slope = np.polyfit(np.log(frequencies[1:-1]), np.log(power.mean(1)[1:-1]), 1)[0]
    assert (slope, noise.var()) == pytest.approx((-exponent, 1), abs=0.04)


def test_correlated_actions_persist_and_uniform_ones_do_not():
    def memory(explorer):
        actions = finished(exploration("half_cheetah", explorer)).buffer.actions[30:60]
        assert np.abs(actions).max() <= 1
        return np.corrcoef(actions[1:].ravel(), actions[:-1].ravel())[0, 1]

    assert memory("correlated") > 0.4 > 0.15 > abs(memory("random"))


def test_the_search_finds_a_quadratics_peak_within_the_bounds_and_ignores_nan():
    peak = torch.tensor([[0.3, -2.0], [-0.5, 0.1], [0.0, 0.7]])[..., None]

    def objective(sequences):
        scores = -(sequences - peak).square().sum((0, 1))
        return scores.masked_fill(sequences[0, 0] > 0.8, torch.nan)

    settings = SearchSettings(horizon=3, samples=300, elites=30, iterations=15)
    search = CrossEntropySearch(2, settings, Runtime(0))
    search.search(objective)
    assert search.action.tolist() == pytest.approx([0.3, -1], abs=0.02)
    torch.testing.assert_close(search.mean[:2], peak[1:], atol=0.02, rtol=0)  # moved on by a step


def test_rank_one_updates_equal_inverting_the_whole_precision():
    features, probes = torch.randn(5, 40).double(), torch.randn(5, 7).double()
    noise = torch.tensor([0.01, 2.0]).double()
    online = OnlineCovariance(torch.eye(5).double().repeat(2, 1, 1) / 3)
    for column in features.split(1, 1):
        online.observe(column, noise)
    for found, variance in zip(online.variance(probes), noise, strict=True):
        precision = 9 * torch.eye(5) + features @ features.T / variance
        torch.testing.assert_close(found, (probes.T @ precision.inverse() @ probes).diagonal())


@pytest.fixture
def rebuilt():
    run = finished(exploration("half_cheetah", PLANNER))
    run.explorer.rebuild(run.buffer, Loops())
    return run


def test_the_fast_path_equals_the_models_own_predictions(rebuilt):
    online, starts = rebuilt.explorer.information, rebuilt.buffer.tensors(CPU)[0][:9].T
    sequences = 2 * torch.rand(4, 6, 9) - 1
    assert isinstance(online, OnlineInformation)
    expected = Information(rebuilt.explorer.model).follow(starts, sequences)
    torch.testing.assert_close(online.follow(starts, sequences), expected, rtol=1e-3, atol=1e-5)


def test_information_is_the_log_of_one_plus_the_variance_over_the_buffers_mean(rebuilt):
    online, model = rebuilt.explorer.information, rebuilt.explorer.model
    states, actions, _ = rebuilt.buffer.tensors(CPU)
    online.start(states.T, actions.T)
    usual, far = (model.predict(s, actions).epistemic.mean(1) for s in (states, 3 * states))
    found = online.along(3 * states.T, actions.T[None])[0][0]
    torch.testing.assert_close(found, (1 + far / usual.mean()).log(), rtol=1e-3, atol=0)


@pytest.mark.parametrize(("weighted", "temperature"), [(False, 1), (True, 0.25)])
def test_a_real_step_lowers_its_own_variance_as_bayes_rule_says(weighted, temperature):
    settings = specs.exploration(short_study(), "half_cheetah", PLANNER)
    settings = settings.changed(model={"curvature_weighted": weighted, "temperature": temperature})
    run = Exploration(settings, Runtime(0))
    for _ in range(30):
        before, action = run.environment.state, run.explorer.random_action()
        run.buffer.add(before, action, run.environment.step(action)[0])
    run.explorer.rebuild(run.buffer, Loops())
    online, state, action = run.explorer.information, 5 * torch.randn(19), torch.ones(6)
    before = online.model.predict(state[None], action[None])
    noise = temperature * online.estimator.noise**2 * (before.aleatoric if weighted else 1)
    online.observe(state, action)
    after = online.follow(state[:, None], action[None, :, None])[0].item()
    assert after == pytest.approx((1 / (1 / before.epistemic + 1 / noise)).mean().item(), rel=1e-3)


@pytest.mark.parametrize("method", ["laplace_last", "laplace_subnet", "ensemble"])
def test_the_planned_action_is_more_informative_than_most(method):
    run = finished(exploration("half_cheetah", f"{method}-information_planned"))
    explorer, state = run.explorer, torch.tensor(run.environment.state)
    explorer.search.settings = SearchSettings(horizon=3, samples=64, iterations=4, kept=1)
    explorer.information.observe = lambda state, action: None
    explorer.act(run.environment.state)
    with torch.inference_mode():
        planned = torch.cat([explorer.search.action[None, :, None], explorer.search.kept[:2]])
        sequences = torch.cat([planned, 2 * torch.rand(3, 6, 100) - 1], 2)
        scores = explorer.information.along(state[:, None].expand(-1, 101), sequences)[0].mean(0)
    assert scores[0] > scores[1:].quantile(0.9)


def test_persistence_is_the_squared_correlation_of_an_autoregression():
    memories, lag = np.array([0, 0.9, 0.99, -0.99]), 5
    noise = np.random.default_rng(0).standard_normal((4, 100_000))
    path = np.stack([signal.lfilter([1], [1, -m], n) for m, n in zip(memories, noise, strict=True)])
    path = torch.tensor(path.T)
    expected = np.clip(memories**lag, 0, None) ** 2
    np.testing.assert_allclose(persistence(path[:-1], path[1:], lag), expected, atol=0.02)


def test_persistence_pairs_no_states_of_different_episodes():
    episodes = torch.arange(100.0).view(20, 5, 1)
    states, next_states = episodes[:, :-1].flatten(0, 1), episodes[:, 1:].flatten(0, 1)
    assert persistence(states, next_states, lag=3) == pytest.approx(1)
    assert persistence(states, next_states, lag=4) == 0


def test_the_value_at_the_horizon_counts_the_place_and_not_the_jitter():
    steps = torch.randn(5000, 2, generator=torch.Generator().manual_seed(0))
    path = torch.stack([steps[:, 0].cumsum(0), steps[:, 1]], 1)
    value = HorizonValue(lag=3)
    value.fit(path[:-1], path[1:])
    three_deviations_away = path.mean(0)[:, None] + 3 * path.std(0).diag()
    assert value(three_deviations_away).tolist() == pytest.approx([3, 0], abs=0.1)
