"""The survey's other methods, each against the equation that defines it."""

from functools import partial

import numpy as np
import pytest
import torch
from helpers import as_module, flat, residual_features
from scipy import special, stats

import lapex
from lapex.estimators.ensembles import hyper
from lapex.estimators.settings import EstimatorSettings
from lapex.networks.adam import Adam
from lapex.networks.mixup import mixed
from lapex.support.loops import Loops
from lapex.support.registry import METHODS
from lapex.support.runtime import Runtime

GENERATOR = torch.Generator().manual_seed(0)
X = torch.randn(90, 2, generator=GENERATOR, dtype=torch.float64)
Y = X[:, :1].sin() + 0.1 * torch.randn(90, 1, generator=GENERATOR, dtype=torch.float64)
LABELS = (X[:, 0] > 0).long() + (X[:, 1] > 0.5)
ONE_HOT = torch.eye(3, dtype=torch.float64)[LABELS]
SMALL = {"hidden": (4,), "epochs": 40, "batch_size": 45, "validation_folds": None, "members": 3}
SMALL |= {"precision": "float64", "snapshots": 5, "learning_rate": 0.01}
STEPS = 80


def fitted(method, y=Y, **settings):
    chosen = EstimatorSettings.parse(SMALL | settings)
    estimator = METHODS[method].load()(2, y.shape[1], chosen, Runtime(0))
    estimator.fit(X, y, Loops())
    return estimator


@pytest.fixture
def path(monkeypatch):
    """The learning rate of every step of Adam, and the weights after it."""
    steps, step = [], Adam.step

    def recorded(self, *arguments):
        step(self, *arguments)
        steps.append((float(self.rate), self.weights.clone()))

    monkeypatch.setattr(Adam, "step", recorded)
    return steps


def iterates(path):
    rates, weights = zip(*path[STEPS:], strict=True)
    assert set(rates) == {0.01} and len(rates) == 40
    return torch.stack(weights[7::8])


def means_of(estimator, weights):
    network = estimator.network.with_weights(weights)
    return torch.stack([as_module(network, m)(X)[:, :1].detach() for m in range(len(weights))])


@pytest.mark.parametrize(("method", "members"), [("swa", 1), ("multi_swa", 3)])
def test_swa_predicts_with_each_trainings_mean_iterate(method, members, path):
    estimator = fitted(method)
    expected = means_of(estimator, iterates(path).mean(0))
    assert len(expected) == members
    torch.testing.assert_close(estimator.predict(X).means, expected)


@pytest.mark.parametrize(("method", "members"), [("swag", 1), ("multi_swag", 3)])
def test_swag_draws_from_half_the_iterates_covariance_and_half_its_diagonal(method, members, path):
    estimator = fitted(method, samples=20_000 * members, temperature=0.5)
    for member in range(members):
        visited, draws = iterates(path)[:, member], estimator.weights[member::members]
        scale, covariance = visited.std(0), visited.T.corrcoef()
        expected = 0.5 * (covariance + covariance.diag().diag()) / 2
        torch.testing.assert_close((draws / scale).T.cov(), expected, atol=0.03, rtol=0)
        assert ((draws.mean(0) - visited.mean(0)).abs() < 0.03 * scale).all()


def test_snapshots_are_the_ends_of_one_trainings_cosine_cycles(path):
    estimator = fitted("snapshot_ensemble", members=4)
    rates, weights = zip(*path, strict=True)
    np.testing.assert_allclose(rates, 0.01 * (np.cos(np.pi * (np.arange(STEPS) % 20) / 20) + 1))
    expected = means_of(estimator, torch.cat(weights[19::20]))
    torch.testing.assert_close(estimator.predict(X).means, expected)


def test_fge_keeps_the_low_points_of_triangular_cycles_after_the_map(path):
    estimator = fitted("fge", members=4)
    rates, weights = zip(*path[STEPS:], strict=True)
    np.testing.assert_allclose(rates, np.interp(np.arange(40) % 10, [0, 5, 10], [1e-4, 0.02, 1e-4]))
    assert (weights[0] - path[STEPS - 1][1]).abs().max() < 2e-4
    expected = means_of(estimator, torch.cat(weights[9::10]))
    torch.testing.assert_close(estimator.predict(X).means, expected)


def test_a_batch_ensembles_member_scales_a_shared_layers_inputs_and_outputs():
    estimator = fitted("batch_ensemble", activation="tanh", epochs=200, prior_precision=0.1)
    first, last = as_module(estimator.network)[::2]
    for vectors, means in zip(estimator.found, estimator.predict(X).means, strict=True):
        r1, s1, r2, s2, b1, b2 = vectors.split([2, 4, 4, 2, 4, 2])
        hidden = (((X * r1) @ first.weight.T) * s1 + first.bias + b1).tanh()
        output = ((hidden * r2) @ last.weight.T) * s2 + last.bias + b2
        torch.testing.assert_close(means, output[:, :1].detach())
    assert (estimator.predict(X).mean - Y).square().mean() < 0.3 * Y.var()


def test_a_dropout_ensembles_variance_is_between_its_networks_plus_within_them():
    estimator = fitted("dropout_ensemble", samples=30_000, dropout_rate=0.25)
    modules = [as_module(estimator.network, member) for member in range(3)]
    terms = torch.stack([m[:2](X[:5]) * m[2].weight[0] for m in modules]).detach()
    between = means_of(estimator, estimator.network.weights)[:, :5, 0].var(0, correction=0)
    expected = between + 0.25 / 0.75 * terms.square().sum(2).mean(0)
    torch.testing.assert_close(
        estimator.predict(X[:5]).epistemic[:, 0], expected, rtol=0.06, atol=0
    )


def test_a_hyper_ensemble_retrains_the_settings_that_a_greedy_search_picks(monkeypatch):
    calls, train, pick = [], hyper.HyperEnsemble.train, hyper.pick_greedily
    monkeypatch.setattr(hyper, "pick_greedily", lambda *a: calls.append(a[0]) or pick(*a))
    monkeypatch.setattr(
        hyper.HyperEnsemble,
        "train",
        lambda s, e, c, n: calls.append((e.rows, c)) or train(s, e, c, n),
    )
    estimator = fitted("hyper_ensemble")
    (searched_rows, pool), losses, (final_rows, chosen) = calls
    picks = []
    for _ in range(3):
        nll = [-(-losses[[*picks, other]]).exp().mean(0).log().mean() for other in range(6)]
        picks.append(int(np.argmin(nll)))
    assert (searched_rows, losses.shape, final_rows) == (72, (6, 18), 90)
    assert torch.equal(chosen, pool[picks])
    extremes = torch.tensor([[0.0, 0], [1, 0]], dtype=torch.float64)
    weak, strong = train(estimator, estimator.energy(X, Y), extremes, 400).norm(dim=1)
    assert strong < weak


def test_duq_is_an_rbf_kernel_around_each_classs_mean_embedding():
    estimator = fitted("duq", ONE_HOT, task="classification", hidden=(16,), epochs=600)
    embedded = as_module(estimator.network)(X).detach().view(90, 3, 16)
    means = torch.stack([embedded[c == LABELS, c].mean(0) for c in range(3)])
    lags = (estimator.centroids - means).norm(dim=1)  # of a moving average
    assert lags.max() < 0.25 * torch.pdist(means).min()
    kernels = (-(embedded - estimator.centroids).square().sum(2) / 16 / (2 * 0.5**2)).exp()
    predictive = estimator.predict(X)
    torch.testing.assert_close(predictive.mean, kernels / kernels.sum(1, keepdim=True))
    torch.testing.assert_close(predictive.epistemic[:, 0], -kernels.amax(1).log())
    assert (kernels.argmax(1) == LABELS).float().mean() > 0.9

    def summed(x):
        return estimator.log_kernels(estimator.embed(estimator.network.weights, x)).exp().sum(1)

    slopes = torch.stack([(summed(X + h) - summed(X - h)) / 2e-6 for h in 1e-6 * torch.eye(2)], 1)
    expected = torch.nn.functional.binary_cross_entropy(kernels, ONE_HOT, reduction="sum") / 90
    expected += 0.05 * (slopes.norm(dim=1) - 1).square().mean()
    loss, _ = estimator.loss(estimator.network.weights, X.clone(), ONE_HOT)
    assert loss.item() == pytest.approx(expected.item(), rel=1e-3)


@pytest.mark.parametrize("residual", [True, False])
def test_ddu_bounds_its_layers_and_scores_by_a_gaussian_mixture_of_its_features(residual):
    settings = {"task": "classification", "hidden": (6, 4), "spectral_bound": 1.0, "epochs": 200}
    estimator = fitted("ddu", ONE_HOT, residual=residual, **settings)
    module = as_module(estimator.network.with_weights(estimator.weights))
    norms = [np.linalg.svd(layer.weight.detach())[1][0] for layer in module[:-1:2]]
    assert norms == pytest.approx([1, 1])
    features = partial(residual_features, module) if residual else module[:-1]
    z, new = (features(x).detach().numpy() for x in (X, 3 * X))
    jitter = 1e-3 * z.var(0).mean() * np.eye(4)

    def log_density(points):
        classes = [z[LABELS.numpy() == c] for c in range(3)]
        normals = [
            stats.multivariate_normal(r.mean(0), np.cov(r.T, ddof=0) + jitter) for r in classes
        ]
        weights = [[len(rows) / 90] for rows in classes]
        return special.logsumexp([normal.logpdf(points) for normal in normals], 0, weights)

    expected = (log_density(z).max() - log_density(new)).clip(0)
    np.testing.assert_allclose(estimator.predict(3 * X).epistemic[:, 0], expected, 1e-5, 1e-6)


@pytest.mark.parametrize("y", [Y, ONE_HOT], ids=["regression", "classification"])
def test_the_energy_and_its_gradients_match_autograd(y):
    task = "classification" if y is ONE_HOT else "regression"
    estimator = fitted("sgld", y, task=task, log_variance_range=None, prior_scale=2, chains=2)
    energy, module = estimator.energy(X, y), as_module(estimator.network)
    output = module(X)
    if y is ONE_HOT:
        expected = torch.nn.functional.cross_entropy(output, LABELS, reduction="sum")
    else:
        normal = torch.distributions.Normal(output[:, :1], (output[:, 1:] / 2).exp())
        expected = -normal.log_prob(y).sum()
    expected = expected + 2 / 4 * sum(p.square().sum() for p in module.parameters()) / 2
    slope = flat(torch.autograd.grad(expected, list(module.parameters())))
    value, gradient = energy.exactly(estimator.network.weights)
    torch.testing.assert_close((value[0], gradient[0]), (expected.detach(), slope))
    estimates = energy.gradient(estimator.network.weights[:1].repeat(4000, 1))
    assert ((estimates.mean(0) - slope).abs() < 5 * estimates.std(0) / 4000**0.5 + 1e-9).all()


def test_mixup_blends_inputs_and_targets_alike_by_a_beta_share():
    x = (torch.arange(4000.0) % 2).view(1, -1, 1)
    inputs, targets = mixed(x, 3 * x, 0.4, Runtime(0))
    torch.testing.assert_close(targets, 3 * inputs)
    assert stats.kstest(inputs[0, ::2, 0], stats.beta(0.4, 0.4).cdf).pvalue > 0.01


@pytest.mark.parametrize("method", ["map", "snapshot_ensemble"])
def test_mixup_makes_a_classifier_linear_between_two_points(method):
    x, y = np.tile([0.0, 1], 20), np.tile([0, 1], 20)
    settings = {"epochs": 500, "validation_folds": None, "prior_precision": 0.01, "members": 2}
    model = lapex.fit(method, x, y, task="classification", mixup=1, anneal=True, **settings)
    np.testing.assert_allclose(
        model.predict([0.25, 0.75]).probabilities[:, 1], [0.25, 0.75], 0, 0.06
    )


def test_test_time_noise_adds_a_linear_models_slope_to_its_variance():
    settings = SMALL | {"hidden": (), "log_variance_range": (-3, -3 + 1e-9), "epochs": 200}
    plain, noisy = (lapex.fit("map", X, Y[:, 0], test_noise=n, **settings) for n in (0, 0.5))
    slopes = plain.predict(torch.eye(2)).mean - plain.predict(torch.zeros(2, 2)).mean
    rows = X.repeat(30, 1)
    before, after = plain.predict(rows), noisy.predict(rows)
    np.testing.assert_allclose(after.mean, before.mean)
    expected = np.square(0.5 * slopes * X.numpy().std(0)).sum()
    assert (after.aleatoric - before.aleatoric).mean() == pytest.approx(expected, rel=0.05)


def test_test_time_noise_leaves_dropout_its_epistemic_variance():
    plain, noisy = (lapex.fit("dropout", X, Y, test_noise=n, **SMALL) for n in (0, 1e-6))
    rows = X.repeat(20, 1)
    expected = plain.predict(rows).epistemic.mean()
    assert noisy.predict(rows).epistemic.mean() == pytest.approx(expected, rel=0.15)


def test_laplaces_temperature_scales_its_covariance_and_prior_scale_its_prior():
    plain, cold = fitted("laplace_full"), fitted("laplace_full", temperature=0.1)
    torch.testing.assert_close(cold.predict(X).epistemic, 0.1 * plain.predict(X).epistemic)
    wide = fitted("laplace_full", prior_scale=2)
    torch.testing.assert_close(wide.prior_precision, plain.prior_precision / 4)
    assert (wide.predict(X).epistemic > plain.predict(X).epistemic).all()


@pytest.mark.parametrize(
    "method", ["batch_ensemble", "rank1_bnn", "snapshot_ensemble", "hyper_ensemble"]
)
def test_methods_with_their_own_training_gain_from_a_warm_start(method):
    def error(warm_start):
        short = {"hidden": (16,), "epochs": 8, "log_variance_range": (-5, -1), "samples": 12}
        estimator = fitted(method, **short, warm_start=warm_start)
        for _ in range(7):
            estimator.fit(X, Y, Loops())
        return (estimator.predict(X).mean - X[:, :1].sin()).square().mean()

    assert error(warm_start=True) < 0.7 * error(warm_start=False)
