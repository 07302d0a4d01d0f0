"""Uncertainty is right by default: on held-out rows, on inner folds, and without either."""

import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special, stats
from torch import nn
from torch.nn import functional

import lapex
from lapex.estimators.calibration import HeldOutRows, calibrate
from lapex.estimators.forecast import MemberForecast

QUICK = {"hidden": (8,), "max_steps": 60, "members": 4, "samples": 8, "precision": "float64"}


def trained(network, x, y, loss, steps, rate=0.01):
    adam = torch.optim.Adam(network.parameters(), rate)
    for _ in range(steps):
        adam.zero_grad()
        loss(network(x), y).backward()
        adam.step()
    return network


def mlp(inputs, width, outputs):
    return nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, outputs))


@pytest.fixture(scope="module")
def regressor():
    """It has memorised its first 100 rows."""
    torch.manual_seed(0)
    x = torch.randn(1400, 6)
    y = x[:, :1].tanh() + 0.5 * torch.randn(1400, 1)
    return trained(mlp(6, 64, 1), x[:100], y[:100], functional.mse_loss, 400), x, y


@pytest.fixture(scope="module")
def classifier():
    """It has memorised its first 200 rows, whose labels are noisy."""
    torch.manual_seed(0)
    x = torch.randn(1600, 6)
    y = torch.distributions.Categorical(logits=3 * x[:, :3]).sample()
    return trained(mlp(6, 32, 3), x[:200], y[:200], functional.cross_entropy, 300), x, y


def test_the_search_finds_the_scale_and_the_noise_that_made_the_errors():
    torch.manual_seed(0)
    epistemic = torch.rand(20_000, 1).double() ** 4 / 100
    y = (0.3 + 215 * epistemic).sqrt() * torch.randn(20_000, 1)
    predictive = lapex.Predictive(torch.zeros(1, 20_000, 1), torch.ones(1, 20_000, 1), epistemic)
    found = calibrate([HeldOutRows(MemberForecast(predictive, False), y)], "regression")
    assert found.adjustment.scale == pytest.approx(215, rel=0.01)  # it is one of the candidates
    assert found.correction.sum().item() == pytest.approx(0.3, rel=0.05)


def test_with_few_held_out_rows_the_interval_is_students():
    x, y = np.linspace(0, 1, 40), np.random.default_rng(0).normal(size=40)
    model = lapex.fit("map", x, y, log_variance_range=(-9, -8.999), validation_folds=None, **QUICK)
    found = model.calibrate(x[:6], y[:6]).predict(x[:6])
    spread = np.sqrt(np.mean((found.mean - y[:6]) ** 2))
    assert_allclose(found.interval(0.95), stats.t.interval(0.95, 6, found.mean, spread), atol=1e-3)


def test_a_single_network_gets_the_temperature_of_temperature_scaling(classifier):
    _, x, y = classifier
    model = lapex.fit("map", x[:40], y[:40], task="classification", validation_folds=None, **QUICK)
    logits = np.log(model.predict(x).probabilities)

    def loss(temperature):
        return -special.log_softmax(logits / temperature, 1)[range(len(y)), y].mean()

    best = optimize.minimize_scalar(loss, bounds=(0.1, 10)).x
    expected = special.softmax(logits / best, 1)
    assert_allclose(model.calibrate(x, y).predict(x).probabilities, expected, atol=3e-3)


@pytest.mark.parametrize("method", ["last", "subnet", "full", "last_mc", "full_mc"])
def test_held_out_rows_give_a_memorising_regressor_honest_intervals(regressor, method):
    network, x, y = regressor
    held_out = x[100:400], y[100:400]
    options = {"method": f"laplace_{method}", "subnet_size": 200}
    model = lapex.from_torch(network, x[:100], y[:100], validation=held_out, **options)
    found = lapex.score(model.predict(x[400:]), y[400:])
    means = network(x).detach()
    constant = lapex.score((means[400:], (means - y)[100:400].square().mean()), y[400:])
    assert 92 < found["coverage"] < 98 and found["nll"] < constant["nll"] + 0.02


def test_without_them_it_is_refused_even_if_its_layers_are_frozen(regressor):
    network, x, y = regressor
    frozen = copy.deepcopy(network)
    frozen[0].requires_grad_(False)
    for module in (network, frozen):
        with pytest.raises(ValueError, match=r"100 distinct .* memorised .* validation="):
            lapex.from_torch(module, x[:100], y[:100], method="laplace_last")


def test_without_them_a_linear_model_gets_the_variance_of_least_squares():
    torch.manual_seed(0)
    x = torch.randn(4100, 20)
    y = x.sum(1, keepdim=True) + torch.randn(4100, 1)
    layer = nn.Linear(20, 1, bias=False)
    layer.weight.data = torch.linalg.lstsq(x[:100], y[:100]).solution.T
    unbiased = (layer(x) - y)[:100].square().sum().item() / (100 - 20)
    found = lapex.from_torch(layer, x[:100], y[:100]).predict(x[100:])
    assert np.mean(found.std**2) == pytest.approx(unbiased * (1 + 20 / 79), rel=0.08)


@pytest.mark.parametrize("method", ["laplace_last", "laplace_subnet", "laplace_full_mc"])
def test_a_classifier_keeps_its_probabilities_until_held_out_rows_improve_them(classifier, method):
    network, x, y = classifier
    model = lapex.from_torch(network, x[:200], y[:200], task="classification", method=method)
    before, logits = model.predict(x[600:]), network(x[600:]).detach()
    assert_allclose(before.probabilities, logits.softmax(1), atol=1e-5)
    assert np.median(before.epistemic) > 0.01
    after = model.calibrate(x[200:600], y[200:600]).predict(x[600:])
    scaled = min(functional.cross_entropy(logits / t, y[600:]) for t in np.geomspace(1, 20, 30))
    assert lapex.score(after, y[600:])["nll"] < scaled + 0.02


def test_a_calibration_is_saved_replaced_and_shared_by_every_call(regressor, tmp_path):
    network, x, y = regressor
    model = lapex.from_torch(network, x[:100], y[:100], validation=(x[100:120], 3 * y[100:120]))
    model.calibrate(x[100:400], y[100:400]).save(tmp_path / "model.npz")
    direct = lapex.from_torch(network, x[:100], y[:100], validation=(x[100:400], y[100:400]))
    model, new = lapex.load(tmp_path / "model.npz", module=network), x[400:406]
    found, covariance = model.predict(new), model.covariance(new).reshape(6, 6)
    assert_allclose(found.std, direct.predict(new).std)
    assert model._scaled.adjustment.scale != 1
    assert_allclose(covariance.diagonal(), found.epistemic.ravel(), rtol=1e-3)
    assert_allclose(model.sample(new, 4000).var(0), found.epistemic, rtol=0.1)
    totals = covariance.diagonal() + found.aleatoric.ravel()
    assert model.select(new, 1) == ((covariance**2).sum(0) / totals).argmax()
    gain, error = covariance[0] / totals[0], y[400].item() - found.mean[0, 0]
    updated = model.update(new[:1], y[400:401]).predict(new)
    assert_allclose(updated.mean.ravel(), found.mean.ravel() + gain * error, atol=1e-4)
    assert_allclose(updated.epistemic.ravel(), covariance.diagonal() - gain * covariance[0], 1e-3)


def test_a_classifiers_draws_agree_with_its_calibrated_probabilities(classifier):
    network, x, y = classifier
    options = {"task": "classification", "link": "mc", "validation": (x[200:400], y[200:400])}
    model = lapex.from_torch(network, x[:200], y[:200], **options)
    assert_allclose(
        model.sample(x[-9:], 3000).mean(0), model.predict(x[-9:]).probabilities, atol=0.05
    )


@pytest.mark.filterwarnings("ignore:hmc hasn't mixed")
@pytest.mark.parametrize("method", lapex.methods("regression"))
def test_any_method_can_be_calibrated(method):
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(700, 2)), random.normal(size=700)
    options = QUICK | {"max_steps": 10, "validation_folds": None, "leapfrog_steps": 2}
    model = lapex.fit(method, x[:30], x[:30, 0] + noise[:30] / 10, **options)
    y = x[:, 0] + 5 * noise
    model.calibrate(x[30:330], y[30:330])
    assert 90 < lapex.score(model.predict(x[330:]), y[330:])["coverage"] < 99


def test_fit_keeps_the_rate_of_a_rare_class():
    random, y = np.random.default_rng(1), np.arange(4000) % 50 == 0
    x = random.normal(size=(4000, 4)) + 3 * np.outer(y, [1, 0, 0, 0])
    options = {"task": "classification", "max_steps": 500, "hidden": (20, 20)}
    calibrated, by_evidence = (
        lapex.fit("laplace_full", x[:600], y[:600], calibrate=on, **options).predict(x[600:])
        for on in (True, False)
    )
    assert calibrated.probabilities[:, 1].mean() == pytest.approx(0.02, abs=0.008)
    assert calibrated.log_prob(y[600:]).mean() > by_evidence.log_prob(y[600:]).mean()


@pytest.mark.parametrize("method", ["laplace_full_mc", "mean_field_vi"])
def test_fit_narrows_a_posterior_that_would_ignore_the_data(method):
    random = np.random.default_rng(0)
    x = random.normal(size=(1060, 3))
    y = x[:, 0] + np.sin(2 * x[:, 1]) + random.normal(0, 0.2, 1060)
    model = lapex.fit(method, x[:60], y[:60], hidden=(30, 30), max_steps=400)
    found = lapex.score(model.predict(x[60:]), y[60:])
    assert found["rmse"] < 0.55 * y.std() and found["coverage"] > 85


def test_each_output_has_the_noise_of_its_own_units():
    torch.manual_seed(0)
    x, units, layer = torch.randn(2000, 2), torch.tensor([0.01, 50.0]), nn.Linear(2, 2)
    layer.weight.data, layer.bias.data = units.diag(), torch.zeros(2)
    y = (x + 0.2 * torch.randn(2000, 2)) * units
    for method in ("laplace_last", "laplace_full"):
        found = lapex.from_torch(layer, x, y, method=method).predict(x)
        assert_allclose(found.mean, layer(x).detach(), rtol=1e-4, atol=1e-6)
        assert_allclose(found.std.mean(0), 0.2 * units, rtol=0.06)


def test_update_and_calibrate_match_named_targets():
    x = np.random.default_rng(0).normal(size=(40, 2))
    y = pd.DataFrame({"u": x[:, 0], "v": 100 + x[:, 1]})
    model = lapex.fit("laplace_last", x[:20], y[:20], **QUICK)
    straight, crossed = (
        copy.deepcopy(model).calibrate(x[20:], given).update(x[20:], given).predict(x)
        for given in (y[20:], y[20:][["v", "u"]])
    )
    assert_array_equal([straight.mean, straight.std], [crossed.mean, crossed.std])
    with pytest.raises(ValueError, match="y lacks targets that the model was fitted on: v"):
        model.update(x[20:], y[20:].rename(columns={"v": "w"}))


def test_what_an_update_keeps_stops_growing():
    x = np.random.default_rng(0).normal(size=(400, 2))
    model = lapex.fit("laplace_full", x[:20], x[:20, 0], **QUICK)
    sizes = []
    for rows in np.split(x, 8):
        model.update(rows, rows[:, 0])
        sizes.append(sum(part.numel() for part in model._scaled.estimator.updates))
    assert sizes == [33 + 33**2] * 8


def test_threads_can_predict_and_save_at_once(regressor, tmp_path):
    network, x, y = regressor
    options = {"method": "laplace_subnet_mc", "subnet_size": 50, "calibrate": False}
    model = lapex.from_torch(network, x[:100], y[:100], **options)
    alone = model.predict(x).mean

    def predict_and_save(_):
        model.save(tmp_path / "model.npz")
        return model.predict(x).mean

    with ThreadPoolExecutor(4) as pool:
        assert all((found == alone).all() for found in pool.map(predict_and_save, range(12)))
    assert_array_equal(lapex.load(tmp_path / "model.npz", module=network).predict(x).mean, alone)


@pytest.mark.parametrize("method", ["map", "laplace_full", "laplace_last"])
def test_a_whole_weight_counts_as_so_many_copies_of_its_row(method):
    random = np.random.default_rng(0)
    x, weights = random.normal(size=(15, 2)), random.integers(0, 4, 15)
    options = QUICK | {"validation_folds": None}
    weighted = lapex.fit(method, x, np.sin(x[:, 0]), sample_weight=weights, **options)
    copies = np.repeat(x, weights, 0)
    repeated = lapex.fit(method, copies, np.sin(copies[:, 0]), **options)
    for name, expected in vars(repeated.predict(x)).items():
        assert_allclose(getattr(weighted.predict(x), name), expected, rtol=1e-4, atol=1e-9)


@pytest.mark.filterwarnings("ignore:hmc hasn't mixed")
@pytest.mark.parametrize("method", ["laplace_last", "swag", "hmc", "hyper_ensemble", "duq"])
def test_weights_tilt_each_kind_of_training(method):
    x, y = np.random.default_rng(0).normal(size=(100, 1)), np.arange(100) % 2
    options = QUICK | {"task": "classification", "leapfrog_steps": 4, "learning_rate": 0.05}
    weights = np.where(y, 9, 1)
    weighted = lapex.fit(method, x, y, sample_weight=weights, **options)
    repeated = lapex.fit(method, np.repeat(x, weights, 0), np.repeat(y, weights), **options)
    share, expected = (m.predict(x).probabilities[:, 1].mean() for m in (weighted, repeated))
    assert share == pytest.approx(expected, abs=0.05) and share > 0.7


def test_zeros_and_ones_need_a_task():
    x, y = torch.randn(30, 2), torch.arange(30) % 2
    with pytest.raises(ValueError, match=r"zeros and ones.* task='classification'"):
        lapex.fit("map", x, y)
    with pytest.raises(ValueError, match=r"zeros and ones.*'multilabel'"):
        lapex.from_torch(nn.Linear(2, 1), x, y)
    assert lapex.from_torch(nn.Linear(2, 1), x, y, task="regression").predict(x).mean.shape == (30,)
