import logging
import math
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy import stats

from lapex.estimators.predictive import Predictive
from lapex.rl.settings import UtilitySettings
from lapex.rl.utilities.base import Outcome
from lapex.rl.utilities.renyi import divergence
from lapex.support import runtime
from lapex.support.registry import PLANNED, UTILITIES


def utility(name, means, variances, next_states=None, states=0, **settings):
    model = SimpleNamespace(
        max_variance=math.exp(-1),
        runtime=runtime.Runtime(0),
        state_scale=2.0,
        change=lambda before, after: after - before,
    )
    outcome = Outcome(model, states, None, next_states, Predictive(means, variances))
    return UTILITIES[name].load()(outcome, UtilitySettings(**settings))


def members(*values):
    return torch.tensor(values, dtype=torch.float64).view(-1, 1, 1)


@pytest.mark.parametrize(
    ("means", "variances", "expected"),
    [((0, 0), (1, 1), 0), ((0, 1e6), (1, 1), math.log(2)), ((0, 0), (1, 10_000), -0.954)],
)
def test_renyi_of_two_gaussians(means, variances, expected):
    value = utility("renyi", members(*means), members(*variances), tempering=1)
    assert value.item() == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize(("count", "widening"), [(2, 1), (3, 1), (4, 1), (5, 1), (5, 4)])
def test_tempered_renyi_equals_numerical_integration(count, widening):
    means, variances = torch.randn(count), 0.3 * torch.rand(count)
    tempered = math.exp(-1) - 0.1 * (math.exp(-1) - variances.numpy())
    x = np.linspace(-12, 12, 50_001)
    densities = stats.norm(means, (widening * tempered) ** 0.5).pdf(x[:, None]).T
    entropies = [
        -np.log(np.trapezoid(density**2, x)) for density in [densities.mean(0), *densities]
    ]
    value = utility("renyi", members(*means), members(*variances), widening=widening).item()
    assert value == pytest.approx(entropies[0] - np.mean(entropies[1:]), abs=1e-6)


def test_renyi_in_two_dimensions_equals_numerical_integration_for_each_row():
    means, variances = torch.randn(3, 4, 2).double(), 0.2 + torch.rand(3, 4, 2).double()
    x = np.linspace(-10, 10, 101)
    marginals = stats.norm(means[..., None], variances.sqrt()[..., None]).pdf(x)
    densities = marginals[:, :, 0, :, None] * marginals[:, :, 1, None, :]

    def entropy(density):
        return -np.log(np.trapezoid(np.trapezoid(density**2, x), x))

    expected = entropy(densities.mean(0)) - entropy(densities).mean(0)
    assert utility("renyi", means, variances, tempering=1).numpy() == pytest.approx(expected)


def test_renyi_stays_finite_in_many_dimensions_of_small_variance():
    value = divergence(torch.randn(32, 31, 4), torch.full((32, 31, 4), 1e-6))
    assert value.tolist() == pytest.approx([math.log(32)] * 4, abs=1e-3)


def test_entropy_and_variance_are_those_of_the_members():
    means = torch.randn(6, 2, 3).double()
    spread = means.numpy().var(0)
    entropies = [stats.multivariate_normal(cov=np.diag(row)).entropy() for row in spread]
    assert utility("entropy", means, means.exp()).tolist() == pytest.approx(entropies)
    assert utility("variance", means, means.exp()).tolist() == pytest.approx(spread.sum(1))
    floored = utility("entropy", members(1, 1), members(1, 1), variance_floor=1e-8)
    assert floored.item() == pytest.approx(stats.norm(scale=1e-4).entropy())


def test_baseline_utilities():
    states, means = torch.randn(50, 3), torch.tensor([1.0, 3.0]).view(2, 1, 1).expand(2, 50, 3)
    before = torch.randn(50, 3)
    inputs, changes = (means, means, states, before), (states - before).numpy()
    spread = utility("trajectory_variance", *inputs).mean().item()
    assert spread == pytest.approx((states.numpy() / 2).var(0).mean())
    shared = utility("trajectory_variance", *inputs, shared_spread=True)
    assert shared.tolist() == pytest.approx([changes.std(0).sum()] * 50)
    errors = utility("prediction_error_reactive", *inputs)
    assert errors.numpy() == pytest.approx(((changes - 2) ** 2).mean(1))


@pytest.mark.parametrize("setting", UtilitySettings.model_fields)
@pytest.mark.parametrize("name", [name for name in UTILITIES if name != PLANNED])
def test_the_workflow_passes_on_just_the_settings_that_change_a_utility(name, setting):
    inputs = members(0, 0.1, 0.3), members(0.1, 0.2, 0.3), torch.tensor([[1.0], [4.0]])
    changed = {setting: True if setting == "shared_spread" else 0.5}
    matters = not torch.equal(utility(name, *inputs), utility(name, *inputs, **changed))
    assert matters == (setting in UTILITIES[name].reads)


def test_without_a_compiler_it_runs_eagerly_with_one_notice(caplog, monkeypatch, tmp_path):
    from torch._inductor import config

    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path))
    runtime._compiled.cache_clear()
    means, variances = torch.randn(3, 2, 4), torch.ones(3, 2, 4)
    with config.patch({"cpp.cxx": (None, "no-such-compiler")}), caplog.at_level(logging.WARNING):
        values = [
            runtime.Runtime(0, compile=True).fused(divergence)(means, variances) for _ in "ab"
        ]
    runtime._compiled.cache_clear()
    assert all(torch.equal(value, divergence(means, variances)) for value in values)
    assert caplog.text.count("runs eagerly") == 1


@pytest.mark.slow
def test_compiled_renyi_equals_eager():
    means, variances = torch.randn(5, 3, 16), 0.1 + torch.rand(5, 3, 16)
    fused = runtime.Runtime(0, compile=True).fused(divergence)
    torch.testing.assert_close(fused(means, variances), divergence(means, variances))
