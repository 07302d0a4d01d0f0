import pytest
import torch
from helpers import as_module, flat
from torch.testing import assert_close

from lapex.estimators.ensemble import Ensemble
from lapex.estimators.point import Point
from lapex.estimators.settings import THESIS_RECIPE, EstimatorSettings
from lapex.networks import training
from lapex.networks.heads import GaussianHeads
from lapex.support.errors import Diverged
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime

X, Y = torch.randn(2, 23, 2, generator=torch.Generator().manual_seed(0)).double()


def settings(**changes):
    small = {"hidden": (6,), "precision": "float64", "epochs": 4, "batch_size": 10, "members": 3}
    return EstimatorSettings(**THESIS_RECIPE | small | changes)


@pytest.mark.parametrize("bounds", [None, (-5, -1)])
@pytest.mark.parametrize("beta", [0, 0.5])
def test_loss_gradient_equals_autograd(bounds, beta):
    heads, output = GaussianHeads(bounds, beta), torch.randn(23, 4).double().requires_grad_()
    mean, variance = heads.moments(output)
    log_density = torch.distributions.Normal(mean, variance.sqrt()).log_prob(Y)
    (-log_density * variance.detach() ** beta).sum().backward()
    assert_close(heads.loss_gradient(output.detach(), Y), output.grad)


@pytest.mark.parametrize(("counted", "share"), [("per_batch", 1), ("once", 1 / 3)])
def test_training_equals_a_plain_torch_loop(counted, share):
    """Summed NLL plus the prior, with a short last batch."""
    estimator = Point(2, 2, settings(prior_counted=counted), Runtime(0))
    module, orders = as_module(estimator.network), []
    estimator.fit(X, Y, Loops(lambda: orders.append(estimator.trainer.order.flatten()[:23])))
    optimiser = torch.optim.Adam(module.parameters(), 0.01, eps=1e-7)  # its loss is 10 × ours
    for order in orders[::3]:
        assert sorted(order.tolist()) == list(range(23))
        for rows in order.split(10):
            mean, log_variance = module(X[rows]).chunk(2, 1)
            nll = torch.nn.functional.gaussian_nll_loss(
                mean, Y[rows], log_variance.exp(), reduction="sum"
            )
            prior = 0.2 / 2 * sum(p.square().sum() for p in module.parameters())
            optimiser.zero_grad()
            (nll + share * prior).backward()
            optimiser.step()
    assert_close(estimator.network.weights[0], flat(module.parameters()), rtol=0, atol=1e-9)


def test_members_trained_in_groups_equal_members_trained_together(monkeypatch):
    together = Ensemble(2, 2, settings(gradient_clip=0.1), Runtime(0))
    monkeypatch.setattr(training, "CACHED_WEIGHTS", 2 * together.network.weights.shape[1])
    grouped = Ensemble(2, 2, settings(gradient_clip=0.1), Runtime(0))
    assert (len(together.trainer.groups), len(grouped.trainer.groups)) == (1, 2)
    for estimator in (together, grouped):
        estimator.fit(X, Y, Loops())
    assert_close(grouped.predict(X).means, together.predict(X).means)


@pytest.mark.parametrize("warm_start", [False, True])
def test_a_second_fit_starts_from_scratch_unless_warm(warm_start):
    estimator = Point(2, 2, settings(warm_start=warm_start, learning_rate=1e-9), Runtime(0))
    estimator.fit(X, Y, Loops())
    first = estimator.network.weights.clone()
    estimator.fit(X, Y, Loops())
    assert torch.allclose(first, estimator.network.weights, atol=1e-6) == warm_start


def test_divergence_is_an_error():
    with pytest.raises(Diverged, match="learning_rate"):
        Point(2, 2, settings(learning_rate=1e4), Runtime(0)).fit(X, Y, Loops())


def test_annealing_is_torchs_cosine_schedule():
    estimator, rates = Point(2, 2, settings(anneal=True), Runtime(0)), []
    estimator.fit(X, Y, Loops(lambda: rates.append(float(estimator.trainer.optimiser.rate))))
    optimiser = torch.optim.SGD([torch.zeros(1)], 0.01)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, len(rates))
    for rate in rates:
        assert rate == pytest.approx(schedule.get_last_lr()[0], rel=1e-5)
        optimiser.step()
        schedule.step()


def test_mixed_precision_only_rounds_and_only_while_training():
    x, fits = torch.randn(256, 64), []
    for is_mixed in (False, True):
        chosen = settings(
            mixed_precision=is_mixed, precision="float32", hidden=(128,), batch_size=256
        )
        estimator = Point(64, 2, chosen, Runtime(0))
        estimator.fit(x, x[:, :2], Loops())
        fits.append(estimator.predict(x).mean)
    assert_close(*fits, atol=0.05, rtol=0)
    assert_close(x @ x.T, (x.double() @ x.double().T).float(), atol=1e-3, rtol=0)
