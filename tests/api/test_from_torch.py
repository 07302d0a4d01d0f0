"""`lapex.from_torch`, against the posterior written out with autograd's Jacobian."""

import copy
import pickle

import modules
import numpy as np
import pandas as pd
import pytest
import torch
from laplace import Laplace
from numpy.testing import assert_allclose, assert_array_equal
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import lapex
from lapex.support.registry import LAPLACE_METHODS


def problem(name="mlp", rows=20, task="regression", dtype=torch.float64):
    module, x = modules.made(name, rows, dtype)
    output = module(x).detach()
    noisy = output + 0.3 * torch.randn_like(output)
    return module, x, noisy if task == "regression" else noisy.argmax(1)


def by_evidence(*arguments, **options):
    """The posterior as the evidence gives it, which is what the closed forms describe."""
    return lapex.from_torch(*arguments, calibrate=False, noise_per_output=False, **options)


def moments(model, x):
    return np.concatenate([np.ravel(values) for values in vars(model.predict(x)).values()])


@pytest.mark.parametrize("curvature", ["full", "diagonal"])
@pytest.mark.parametrize("method", ["laplace_full", "laplace_last", "laplace_subnet"])
@pytest.mark.parametrize("name", ["mlp", "residual", "cnn", "transformer", "embedding"])
def test_variances_and_evidence_equal_the_closed_form(name, method, curvature):
    module, x, y = problem(name, rows=12)
    model = by_evidence(module, x[:9], y[:9], method=method, curvature=curvature, subnet_size=25)
    laplace = model._scaled.estimator
    prior, noise, indices = laplace.prior_precision, laplace.noise, laplace.indices
    if model._header.head:  # its indices count only its own weights
        names = [name for name, p in module.named_parameters() for _ in range(p.numel())]
        indices = torch.tensor([i for i, name in enumerate(names) if name in model._header.head])
    jacobian = modules.by_brute_force(module, x)[..., indices]
    seen = jacobian[:9].flatten(0, -2)
    precision = seen.T @ seen / noise**2 + prior * torch.eye(len(indices))
    precision = precision if curvature == "full" else precision.diagonal().diag()
    weights = nn.utils.parameters_to_vector(module.parameters())[indices]
    evidence = torch.distributions.Normal(module(x[:9]), noise).log_prob(y[:9]).sum()
    evidence = evidence + (len(indices) * prior.log() - prior * weights @ weights) / 2
    found = model.predict(x[9:])
    assert_allclose(found.mean, module(x[9:]).detach(), rtol=1e-12)
    assert_allclose(found.aleatoric, float(noise) ** 2, rtol=1e-12)
    assert_allclose(found.epistemic, (jacobian @ precision.inverse() * jacobian)[9:].sum(-1), 1e-9)
    assert model.log_evidence == pytest.approx((evidence - precision.logdet() / 2).item(), rel=1e-9)


def test_the_last_layer_is_the_one_that_runs_last():
    module = modules.Wired(lambda m, x: m.z(m.y(x).tanh()), z=nn.Linear(4, 2), y=nn.Linear(3, 4))
    model = by_evidence(module, torch.randn(9, 3), torch.randn(9, 2), method="laplace_last")
    assert model._header.head[:2] == ("z.weight", "z.bias")


@pytest.mark.parametrize("name", ["mlp", "cnn"])
def test_a_classifier_equals_laplace_torchs_at_the_prior_of_highest_evidence(name):
    module, x, y = problem(name, task="classification")
    loader = DataLoader(TensorDataset(x, y), batch_size=7, shuffle=True)
    model = by_evidence(
        module,
        loader,
        task="classification",
        method="laplace_subnet",
        subnet_size=30,
        link="probit",
    )
    ours = model._scaled.estimator
    library = Laplace(
        module, "classification", "subnetwork", "full", subnetwork_indices=ours.indices
    )
    library.fit(loader)
    low, high, best = (
        library.log_marginal_likelihood(f * ours.prior_precision) for f in (0.9, 1.1, 1)
    )
    assert model.log_evidence == pytest.approx(float(best), rel=1e-9) and best > max(low, high)
    assert_allclose(model.predict(x).probabilities, library(x, link_approx="probit"), 1e-9)


def test_a_single_logit_gives_two_classes():
    module, x = nn.Linear(2, 1), torch.randn(30, 2)
    model = by_evidence(module, x, x[:, 0] > 0, task="classification", prior_scale=1e-4)
    assert_allclose(model.predict(x).probabilities[:, 1], module(x).sigmoid()[:, 0].detach(), 1e-3)


def test_sampled_networks_of_a_linear_module_have_the_linearised_variance():
    module, x = nn.Linear(3, 1), torch.randn(8, 3)
    y = module(x).detach()[:, 0] + torch.randn(8)
    exact = by_evidence(module, x, y, method="laplace_full").predict(x)
    sampled = by_evidence(module, x, y, method="laplace_full_mc", members=2000).predict(x)
    assert_allclose(sampled.epistemic, exact.epistemic, rtol=0.12)


def test_a_module_in_training_mode_gives_the_same_and_is_left_as_it_was():
    module, x, y = problem("cnn")
    module = nn.Sequential(module, nn.Dropout(0.5)).eval()
    expected = moments(by_evidence(module, x, y, subnet_size=20), x)
    module.train().requires_grad_(False)
    before, random_state = copy.deepcopy(module.state_dict()), torch.get_rng_state()
    with torch.inference_mode():
        model = by_evidence(module, x.numpy(), y.numpy(), subnet_size=20)
    torch.testing.assert_close(module.state_dict(), before, rtol=0, atol=0)
    assert all(part.training for part in module.modules())
    assert not any(parameter.requires_grad for parameter in module.parameters())
    assert torch.equal(torch.get_rng_state(), random_state)
    nn.init.zeros_(module[0][0].weight)
    assert_array_equal(moments(model, x), expected)


@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize("method", LAPLACE_METHODS)
def test_an_updated_model_is_the_same_after_saving_and_after_pickling(method, task, tmp_path):
    module, x, y = problem("cnn", task=task, dtype=torch.float32)
    model = by_evidence(module, x[:15], y[:15], method=method, task=task, subnet_size=20)
    model.update(x[15:], y[15:]).save(tmp_path / "model.npz")
    opened = lapex.load(tmp_path / "model.npz", module=modules.cnn())  # with other weights
    for other in (opened, pickle.loads(pickle.dumps(model))):
        assert_array_equal(moments(other, x), moments(model, x))
        assert_array_equal(other.select(x, 3), model.select(x, 3))
        assert other.log_evidence == model.log_evidence


@pytest.mark.parametrize("name", ["weight norm", "scripted", "recurrent"])
def test_unusual_modules_can_be_fitted(name):
    module, x, y = problem(name, rows=6)
    found = by_evidence(module, x, y, subnet_size=10).predict(x)
    assert_allclose(found.mean, module(x).detach())


def test_loading_needs_the_same_architecture(tmp_path):
    module, x, y = problem()
    by_evidence(module, x, y).save(path := tmp_path / "model.npz")
    module[1] = nn.ReLU()
    cases = {"module=": None, r"0.weight \(8, 4\)": modules.cnn(), "activations": module}
    for message, other in cases.items():
        with pytest.raises(ValueError, match=message):
            lapex.load(path, module=other)


def test_a_frames_columns_are_matched_by_name():
    module, x, y = problem()
    frame = pd.DataFrame(x.numpy(), columns=list("abcd"))
    model = by_evidence(module, frame, y)
    assert_array_equal(moments(model, frame[list("dcba")]), moments(model, x))


def with_nan(values):
    values = values.clone()
    values[7, 1] = torch.nan
    return values


def wired(function):
    return modules.around(function).double()


@pytest.mark.parametrize(
    ("message", "change"),
    [
        ("row 7, column 1", lambda m, x, y: (m, with_nan(x), y)),
        ("y has no finite number", lambda m, x, y: (m, x, with_nan(y))),
        (r"fails on rows of shape \(3,\)", lambda m, x, y: (m, x[:, :3], y)),
        (r"shape \(20, 3\), and it has \(19, 3\)", lambda m, x, y: (m, x, y[1:])),
        ("task='classification'", lambda m, x, y: (m, x, y.argmax(1))),
        ("no rows", lambda m, x, y: (m, x[:0], y[:0])),
        ("DataLoader", lambda m, x, y: (m, x)),
        ("more than once", lambda m, x, y: (m, iter([(x, y)]))),
        ("not OrderedDict", lambda m, x, y: (m.state_dict(), x, y)),
        ("returns dict", lambda _, x, y: (wired(lambda m, x: {"a": m.out(x), "b": x}), x, y)),
        ("other rows", lambda _, x, y: (wired(lambda m, x: m.out(x - x.mean(0))), x, y)),
        ("no gradient", lambda _, x, y: (wired(lambda m, x: m.out(x).detach()), x, y)),
    ],
)
def test_bad_input_is_named(message, change):
    with pytest.raises(ValueError, match=message):
        by_evidence(*change(*problem()))


@pytest.mark.parametrize(
    ("message", "options"),
    [
        ("choices are laplace_full", {"method": "ensemble"}),
        ("Unknown setting of `from_torch` 'epochs'", {"epochs": 3}),
        ("laplace_subnet can't have `curvature: kronecker`", {"curvature": "kronecker"}),
        ("can't use the device 'cuda:99'", {"device": "cuda:99"}),
        ("soft labels must sum to 1", {"task": "classification"}),
    ],
)
def test_bad_options_are_named(message, options):
    with pytest.raises(ValueError, match=message):
        by_evidence(*problem(), **options)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gives_the_cpus_result(tmp_path):
    module, x, y = problem("cnn")
    here, there = (by_evidence(module, x[:9], y[:9], device=d) for d in ("cpu", "cuda"))
    there.update(x[9:], y[9:]).save(tmp_path / "model.npz")
    opened = lapex.load(tmp_path / "model.npz", module=module)
    assert_allclose(moments(opened, x), moments(here.update(x[9:], y[9:]), x), rtol=1e-4)
    assert_array_equal(there.select(x, 3), here.select(x, 3))
    trained = lapex.fit("ensemble", x.flatten(1), y, epochs=5, device="cuda")
    trained.save(tmp_path / "own.npz")
    rows = x.flatten(1)
    assert_allclose(moments(lapex.load(tmp_path / "own.npz"), rows), moments(trained, rows), 1e-3)


def test_the_last_layer_covers_every_head_and_nothing_below():
    heads = {"b": nn.Linear(4, 1), "c": nn.utils.parametrizations.weight_norm(nn.Linear(4, 1))}
    module = modules.Wired(
        lambda m, x: torch.cat([head(m.a(x).tanh()) for head in (m.b, m.c)], 1),
        a=nn.Linear(2, 4),
        **heads,
    )
    model = by_evidence(module, torch.randn(9, 2), torch.randn(9, 2), method="laplace_last")
    assert model._scaled.estimator.indices.tolist() == list(range(12, 12 + 5 + 6))


def test_a_squeezed_output_gives_the_same_in_inference_mode_after_loading(tmp_path):
    layer, x, y = nn.Linear(2, 1), torch.randn(9, 2), torch.randn(9)
    squeezed = modules.Wired(lambda m, x: m.a(x).squeeze(), a=layer)
    by_evidence(squeezed, x, y).save(tmp_path / "model.npz")
    with torch.inference_mode():
        opened = lapex.load(tmp_path / "model.npz", module=squeezed)
        found = moments(opened.update(x, y), x[:1])
    assert_allclose(found, moments(by_evidence(layer, x, y).update(x, y), x[:1]), rtol=1e-5)


def test_another_activation_is_noticed_beneath_a_large_offset(tmp_path):
    module, x, y = problem()
    module[-1].bias.data += 300
    by_evidence(module, x, y + 300).save(tmp_path / "model.npz")
    module[1] = nn.ReLU()
    with pytest.raises(ValueError, match="activations"):
        lapex.load(tmp_path / "model.npz", module=module)


def test_a_loader_that_can_be_read_only_once_is_refused():
    module, x, y = problem()
    rows = zip(x, y, strict=True)

    class Once(torch.utils.data.IterableDataset):
        def __iter__(self):
            return rows

    with pytest.raises(ValueError, match="more than once"):
        by_evidence(module, DataLoader(Once(), batch_size=4))
