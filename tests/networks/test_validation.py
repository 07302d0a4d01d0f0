import numpy as np
import pytest
import torch
from scipy.optimize import minimize

import lapex
from lapex.estimators.laplace.estimator import Full
from lapex.estimators.laplace.posterior import Posterior
from lapex.estimators.settings import EstimatorSettings
from lapex.metrics.regression import nll
from lapex.networks.validation import fit_correction
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime


def test_the_correction_is_the_maximum_likelihood_one():
    variances, epistemic = 3 * torch.rand(4000, 1).double() ** 3, 0.2 * torch.rand(4000, 1)
    errors = (2 * variances + 0.5 + epistemic).sqrt() * torch.randn(4000, 1)
    e, v, extra = (tensor[:, 0].numpy() for tensor in (errors, variances, epistemic))
    best = minimize(lambda p: nll(e, 0, p[0] * v + p[1] + extra), [1, 1], bounds=[(0, 9)] * 2).x
    assert best == pytest.approx([2, 0.5], rel=0.15)
    assert fit_correction(errors, variances, epistemic)[:, 0].numpy() == pytest.approx(best, 1e-2)


def test_the_left_out_variance_is_that_of_a_posterior_without_the_row():
    settings = EstimatorSettings(hidden=(4,), epochs=50, precision="float64")
    x, y = torch.randn(20, 2).double(), torch.randn(20, 1).double()
    model = Full(2, 1, settings, Runtime(0))
    model.fit(x, y, Loops())
    without = Posterior(model.posterior.subset, likelihood=model.likelihood)
    without.fit(x[1:], y[1:])
    without.factorise(model.prior_precision, model.noise)
    torch.testing.assert_close(model.left_out_epistemic(x)[:1], without.linearised(x[:1])[1])


@pytest.mark.parametrize("method", ["map", "ensemble", "laplace_full"])
def test_on_pure_noise_the_defaults_come_near_the_true_likelihood(method):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(2200, 8)), random.normal(5, 3, 2200)
    p = lapex.fit(method, x[:200], y[:200], max_steps=1500).predict(x[200:])
    assert nll(y[200:], p.mean, p.aleatoric + p.epistemic) < nll(y[200:], 5, 9) + 0.15


def test_on_nearly_exact_data_the_defaults_are_sharp_and_cover():
    x = np.random.default_rng(0).uniform(-1, 1, (1500, 2))
    y = x[:, 0] * x[:, 1] + np.random.default_rng(1).normal(0, 1e-3, 1500)
    p = lapex.fit("laplace_subnet", x[:500], y[:500]).predict(x[500:])
    spread = np.sqrt(p.aleatoric + p.epistemic)
    assert np.median(spread) < 0.03 * y.std()
    assert np.mean(abs(y[500:] - p.mean) < 1.96 * spread) > 0.9
