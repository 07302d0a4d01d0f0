"""Samplers and variational methods, against Bayesian linear regression's closed form."""

import math

import numpy as np
import pytest
import torch
from scipy import integrate, signal, stats

import lapex
from lapex.estimators.sampling.mixing import diagnose
from lapex.estimators.variational.dropout import log_uniform_divergence
from lapex.estimators.variational.rank1 import PRIOR_DEVIATION
from lapex.metrics.mixing import convergence_warning

pytestmark = pytest.mark.filterwarnings("ignore:hmc hasn't mixed")

NOISE, PRIOR, ROWS = 0.25, 20.0, 60
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(ROWS, 2)) @ [[1, 0.7], [0, 0.7]]  # correlated, which mean fields miss
Y = X @ [1.5, -2] + 1 + RANDOM.normal(0, NOISE**0.5, ROWS)
FEATURES = np.c_[X, np.ones(ROWS)]
PROBES = np.array([[0, 0, 1], [3, 3, 1], [3, -3, 1.0]])
LINEAR = {
    "hidden": (),
    "log_variance_range": (math.log(NOISE) - 1e-6, math.log(NOISE) + 1e-6),
    "standardise_inputs": False,
    "standardise_targets": False,
    "prior_precision": PRIOR,
    "learning_rate": 0.03,
    "epochs": 1200,
    "samples": 1000,
    "calibrate": False,
}


def exact(prior=PRIOR):
    precision = FEATURES.T @ FEATURES / NOISE + prior * np.eye(3)
    return np.linalg.solve(precision, FEATURES.T @ Y / NOISE), precision


def check(method, mean, covariance, tolerance=0.25, **settings):
    prediction = lapex.fit(method, X, Y, **LINEAR | settings).predict(PROBES[:, :2])
    variance = ((PROBES @ covariance) * PROBES).sum(1)
    np.testing.assert_allclose(prediction.epistemic, variance, rtol=tolerance)
    assert (np.abs(prediction.mean - PROBES @ mean) < 0.5 * np.sqrt(variance)).all()


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("hmc", {"iterations": 120, "leapfrog_steps": 5, "chains": 8}),
        ("sgld", {"chains": 64}),
        ("sghmc", {"chains": 64, "step_size": 0.003}),
        ("subspace", {}),
    ],
)
@pytest.mark.parametrize("temperature", [1, 0.25])
def test_the_whole_posterior_is_recovered(method, settings, temperature):
    mean, precision = exact()
    covariance = temperature * np.linalg.inv(precision)
    check(method, mean, covariance, temperature=temperature, **settings)


@pytest.mark.parametrize(("temperature", "scale"), [(1, 1), (0.25, 3)])
def test_a_mean_field_has_the_inverse_of_the_precisions_diagonal(temperature, scale):
    mean, precision = exact(PRIOR / scale**2)
    covariance = np.diag(temperature / precision.diagonal())
    check("mean_field_vi", mean, covariance, temperature=temperature, prior_scale=scale)


def test_variational_dropout_has_the_flat_priors_mean_field_where_weights_matter():
    mean, precision = exact(prior=0)
    check("variational_dropout", mean, np.diag(1 / precision.diagonal()))


def test_variational_dropouts_divergence_matches_quadrature():
    def by_quadrature(alpha):  # −H[q] + E log |θ|, up to a constant
        density = stats.norm(1, alpha**0.5).pdf
        parts = (-np.inf, 0), (0, 1), (1, np.inf)
        expected = sum(integrate.quad(lambda e: density(e) * np.log(abs(e)), *p)[0] for p in parts)
        return expected - np.log(alpha) / 2

    alphas = np.array([0.05, 0.3, 1, 5, 50])
    gaps = log_uniform_divergence(torch.tensor(alphas).log()).numpy() - [
        *map(by_quadrature, alphas)
    ]
    assert np.ptp(gaps) < 0.03


def test_rank1_factors_have_the_posterior_of_a_linear_model_given_the_rest():
    model = lapex.fit("rank1_bnn", X, Y, **LINEAR | {"members": 2, "samples": 2000, "epochs": 2000})
    estimator = model._scaled.estimator
    shared, draws = estimator.network.layers[0].weight[0, 0].numpy(), estimator.found[::2].numpy()
    r, s = draws[:, :2], draws[:, 2]
    from_data = (X**2).sum(0) * shared**2 * np.mean(s**2) / NOISE
    np.testing.assert_allclose(r.var(0), 1 / (from_data + PRIOR_DEVIATION**-2), rtol=0.3)
    assert np.corrcoef(model.predict(X).mean, FEATURES @ exact()[0])[0, 1] > 0.99


def test_diagnostics_match_an_autoregressions_theory_and_catch_chains_that_differ():
    chains = signal.lfilter([1], [1, -0.8], RANDOM.normal(size=(4, 5000, 3)), axis=1)
    mixed = diagnose(torch.tensor(chains))
    assert mixed["ess_median"] == pytest.approx(20_000 * 0.2 / 1.8, rel=0.2)
    assert convergence_warning(mixed) is None
    chains[0] += 3
    assert "R-hat is 1.3" in convergence_warning(diagnose(torch.tensor(chains)))


def test_hmc_warns_of_a_short_run_keeps_its_diagnostics_and_spares_the_global_stream(tmp_path):
    before = torch.get_rng_state()
    with pytest.warns(UserWarning, match="hasn't mixed"):
        model = lapex.fit("hmc", X, Y, epochs=10, iterations=4, leapfrog_steps=2)
    assert torch.equal(torch.get_rng_state(), before)
    model.save(tmp_path / "model")
    assert lapex.load(tmp_path / "model").diagnostics == model.diagnostics
    assert model.diagnostics["ess"] <= 16


def test_a_mean_field_that_would_ignore_the_data_is_cooled():
    x = np.linspace(-3, 3, 100)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.1, 100)
    cooled = lapex.fit("mean_field_vi", x, y).predict(x)
    assert np.abs(cooled.mean - np.sin(x)).mean() < 0.1
    assert lapex.fit("mean_field_vi", x, y, calibrate=False).predict(x).aleatoric.mean() > y.var()


def test_a_random_subnetwork_is_spread_evenly_whatever_the_weights_sizes():
    x = np.random.default_rng(0).normal(size=(30, 4))
    options = {"hidden": (30, 30), "max_steps": 5, "validation_folds": None, "subnet_size": 300}
    model = lapex.fit("laplace_subnet", x, x[:, 0], subnet_selection="random", **options)
    subset = model._scaled.estimator.posterior.subset
    ranks = subset.all_weights(subset.network).abs().argsort().argsort()
    assert len(subset.indices.unique()) == 300
    assert stats.kstest(ranks[subset.indices] / len(ranks), "uniform").pvalue > 0.01
