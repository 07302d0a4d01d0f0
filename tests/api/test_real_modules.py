"""`from_torch` runs a module as its owner does, and takes every usual kind of target."""

import warnings
from types import SimpleNamespace

import modules
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch import nn
from torch.nn import functional
from torch.utils import data

import lapex

CLASSES = {"task": "classification"}
EVIDENCE = {"calibrate": False, "noise_per_output": False}


def arrays(prediction):
    return np.concatenate([np.ravel(values) for values in vars(prediction).values()])


def assert_same(model, other, x, rtol=1e-6):
    assert_allclose(arrays(model.predict(x)), arrays(other.predict(x)), rtol=rtol, atol=1e-9)


class Text(nn.Module):
    """It takes keywords and returns an object with logits, as Hugging Face's models do."""

    def __init__(self, per_token=False):
        super().__init__()
        self.words, self.head, self.per_token = nn.Embedding(9, 4), nn.Linear(4, 3), per_token
        self.double()

    def forward(self, input_ids, attention_mask=None):
        features = self.words(input_ids).tanh()
        if attention_mask is not None:
            features = features * attention_mask[..., None]
        return SimpleNamespace(logits=self.head(features if self.per_token else features.sum(1)))


def sentences(rows=12, length=5):
    mask = (torch.arange(length) < torch.randint(2, length + 1, (rows, 1))).long()
    return {"input_ids": torch.randint(9, (rows, length)), "attention_mask": mask}


@pytest.mark.parametrize("method", ["laplace_last", "laplace_subnet"])
def test_keywords_tuples_data_sets_and_loaders_give_one_model(method):
    module, x, y = Text(), sentences(), torch.randint(3, (12,))
    options = CLASSES | {"method": method, "subnet_size": 20}
    expected = lapex.from_torch(module, x, y, **options)
    assert_allclose(expected.predict(x).probabilities, module(**x).logits.softmax(1).detach())
    by_key, in_order = data.StackDataset(**x, labels=y), data.TensorDataset(*x.values(), y)
    nested = data.StackDataset(data.TensorDataset(*x.values()), y)
    as_lists = {key: values.tolist() for key, values in x.items()}
    assert_same(lapex.from_torch(module, as_lists, y, **options), expected, x)
    for source in (by_key, data.DataLoader(by_key, 5, shuffle=True), in_order, nested):
        model = lapex.from_torch(module, source, **options)
        assert_allclose(arrays(model.predict(source)), arrays(expected.predict(x)), rtol=1e-6)
        assert_array_equal(model.select(source, 3), expected.select(x, 3))
    model = lapex.from_torch(module, tuple(x.values()), y, **options)
    assert_allclose(
        arrays(model.predict(data.TensorDataset(*x.values()))), arrays(expected.predict(x))
    )


def test_batches_may_be_padded_to_their_own_lengths():
    module, short, long = Text(), sentences(6, 3), sentences(6, 5)
    y = torch.randint(3, (12,))
    joined = {key: torch.cat([functional.pad(short[key], (0, 2)), long[key]]) for key in short}
    batches = [short | {"labels": y[:6]}, long | {"labels": y[6:]}]
    for method in ("laplace_last", "laplace_full"):
        model = lapex.from_torch(module, batches, method=method, **CLASSES)
        whole = lapex.from_torch(module, joined, y, method=method, **CLASSES)
        assert_same(model, whole, joined)
        assert_array_equal(model.select(iter(batches), 4), whole.select(joined, 4))


class Shuffling(data.Sampler):
    def __iter__(self):
        return iter(torch.randint(10, (10,)))


SAMPLERS = {
    "drop_last": {"batch_size": 4, "drop_last": True, "shuffle": True},
    "weighted": {"batch_size": 4, "sampler": data.WeightedRandomSampler([1] * 10 + [0] * 4, 99)},
    "subset": {"batch_size": 4, "sampler": data.SubsetRandomSampler(range(10))},
    "unknown": {"batch_size": 4, "sampler": Shuffling()},
    "batches": {"batch_sampler": [[0, 1, 2], [2, 3, 4, 5], [6, 7, 8, 9, 0]]},
}


@pytest.mark.parametrize("name", SAMPLERS)
def test_each_row_of_a_loader_counts_once(name):
    module, x = modules.made("mlp", 10 if name == "drop_last" else 14)
    y, before = torch.randn(len(x), 3), torch.get_rng_state()
    loader = data.DataLoader(data.TensorDataset(x, y), **SAMPLERS[name])
    model = lapex.from_torch(module, loader, **EVIDENCE)
    assert torch.equal(torch.get_rng_state(), before)
    assert_same(model, lapex.from_torch(module, x[:10], y[:10], **EVIDENCE), x)
    assert_allclose(model.predict(loader).mean, module(x[:10]).detach())


def test_the_module_gets_only_its_owners_rows_in_their_type(tmp_path):
    seen = []

    def forward(module, x):
        seen.append(x)
        return module.out(x / (255 if x.dtype == torch.uint8 else 1)), "ignored"

    module, x = modules.around(forward), torch.randint(256, (20, 4), dtype=torch.uint8)
    model = lapex.from_torch(module, x.numpy(), torch.randn(20, 3), **EVIDENCE)
    model.save(tmp_path / "model.npz")
    found = lapex.load(tmp_path / "model.npz", module=module).predict(x.tolist())
    assert all(rows.dtype == torch.uint8 for rows in seen)
    assert {tuple(row) for rows in seen for row in rows.tolist()} == set(map(tuple, x.tolist()))
    assert_allclose(found.mean, module(x)[0].detach(), atol=1e-6)


@pytest.mark.parametrize("method", ["laplace_last", "laplace_subnet"])
def test_compiled_and_scripted_modules_equal_plain_ones(method, tmp_path):
    module, x = modules.made("mlp")
    y, options = torch.randn(6, 3), EVIDENCE | {"method": method, "subnet_size": 20}
    plain = lapex.from_torch(module, x, y, **options)
    plain.save(tmp_path / "model.npz")
    with warnings.catch_warnings(action="ignore"):
        others = torch.jit.script(module), torch.compile(module, backend="aot_eager")
        partly = nn.Sequential(torch.compile(module[0], backend="aot_eager"), *module[1:])
    for _ in range(3):  # TorchScript optimises a module that has run a few times
        others[0](x).sum().backward()
    for other in (*others, partly):
        assert_same(lapex.from_torch(other, x, y, **options), plain, x)
        assert_same(lapex.load(tmp_path / "model.npz", module=other), plain, x)


def segmenter():
    """Its logits are upsampled after the head, as in torchvision's models."""

    def forward(module, x):
        logits = module.head(module.body(x).tanh())
        return {"out": functional.interpolate(logits, x.shape[2:], mode="bilinear"), "aux": x}

    return modules.Wired(forward, body=nn.Conv2d(2, 3, 2, 2), head=nn.Conv2d(3, 3, 1)).double()


def covariance_of_logits(logits_of, module, names, counts, prior):
    """Each position's covariance (positions, k, k), with the Jacobian from autograd."""
    for name, parameter in module.named_parameters():
        parameter.requires_grad_(name.startswith(names))
    jacobian = modules.by_brute_force(modules.Wired(lambda *_: logits_of(), inner=module), None)
    jacobian, shares = jacobian.flatten(0, -3), logits_of().detach().flatten(0, -2).softmax(1)
    hessians = (shares.diag_embed() - shares[:, :, None] * shares[:, None]) * counts.view(-1, 1, 1)
    precision = (jacobian.mT @ hessians @ jacobian).sum(0) + prior * torch.eye(jacobian.shape[2])
    return jacobian @ precision.inverse() @ jacobian.mT


@pytest.mark.parametrize("method", ["laplace_last", "laplace_full"])
@pytest.mark.parametrize("kind", ["pixels", "tokens"])
def test_each_position_has_the_closed_form_and_ignored_ones_count_for_nothing(kind, method):
    if kind == "pixels":  # as many classes as columns, so only the head can tell the axis
        module, x, y = segmenter(), torch.randn(4, 2, 3, 3).double(), torch.randint(3, (4, 3, 3))
    else:
        module, x, y = Text(per_token=True), sentences(4), torch.randint(3, (4, 5))

    def logits_of():
        return module(x)["out"].movedim(1, -1) if kind == "pixels" else module(**x).logits

    y[0], y[1, 2] = -100, -100
    model = lapex.from_torch(module, x, y, method=method, link="probit", **CLASSES)
    prior, names = model._scaled.estimator.prior_precision, "head" * (method == "laplace_last")
    covariance = covariance_of_logits(logits_of, module, names, y >= 0, prior)
    variances = covariance.diagonal(dim1=1, dim2=2).view(*y.shape, 3)
    expected = (logits_of().detach() / (1 + np.pi / 8 * variances).sqrt()).softmax(-1)
    found, axis = model.predict(x), 1 if kind == "pixels" else -1
    assert_allclose(found.probabilities, expected.movedim(-1, axis), rtol=1e-6)
    assert found.epistemic.shape == found.labels.shape == y.shape
    assert model.sample(x, 2).shape == (2, *found.probabilities.shape)
    nll = functional.nll_loss(expected.log().movedim(-1, 1), y).item()
    assert -np.nanmean(found.log_prob(y)) == pytest.approx(nll)
    assert lapex.score(found, y)["nll"] == pytest.approx(nll)
    assert sorted(model.calibrate(x, y).update(x, y).select(x, 4)) == [0, 1, 2, 3]


def test_images_of_another_size_are_predicted_and_large_ones_selected():
    module, x, y = segmenter(), torch.randn(3, 2, 4, 4), torch.randint(3, (3, 4, 4))
    y[0, 0] = 255
    model = lapex.from_torch(module, x, y, ignored_label=255, **CLASSES)
    pool = torch.cat([torch.zeros(1, 2, 12, 10), 5 * torch.randn(1, 2, 12, 10)])
    assert_allclose(
        model.predict(pool).probabilities, module(pool.double())["out"].softmax(1).detach()
    )
    assert sorted(model.select(pool, 2)) == [0, 1]
    with pytest.raises(ValueError, match=r"holds 255\.0 in row 0"):
        lapex.from_torch(module, x, y, **CLASSES)


def test_a_soft_label_counts_as_its_share_of_hard_ones():
    module, x = modules.made("mlp", 8)
    first, second = torch.randint(3, (2, 8))
    soft = (functional.one_hot(first, 3) + functional.one_hot(second, 3)) / 2
    twice, options = torch.cat([x, x]), CLASSES | EVIDENCE
    blended = lapex.from_torch(module, twice, torch.cat([soft, soft]), **options)
    hard = lapex.from_torch(module, twice, torch.cat([first, second]), **options)
    assert blended.log_evidence == pytest.approx(hard.log_evidence)
    assert_same(blended, hard, x)


@pytest.mark.parametrize("method", ["laplace_last", "laplace_full"])
def test_several_labels_have_the_closed_form_of_logistic_regression(method):
    layer, x, y = nn.Linear(2, 3).double(), torch.randn(20, 2).double(), torch.randint(2, (20, 3))
    model = lapex.from_torch(layer, x, y, task="multilabel", method=method, calibrate=False)
    features, logits = functional.pad(x, (0, 1), value=1.0), layer(x).detach()
    weights, prior = (
        logits.sigmoid() * (1 - logits.sigmoid()),
        model._scaled.estimator.prior_precision,
    )
    precisions = torch.einsum("nk,ni,nj->kij", weights, features, features) + prior * torch.eye(3)
    variances = torch.einsum("ni,kij,nj->nk", features, precisions.inverse(), features)
    found = model.predict(x)
    assert_allclose(found.probabilities, (logits / (1 + np.pi / 8 * variances).sqrt()).sigmoid())
    draws = torch.tensor(model.sample(x, 20_000))
    entropy = torch.distributions.Bernoulli(draws).entropy().mean(0)
    information = torch.distributions.Bernoulli(draws.mean(0)).entropy() - entropy
    assert_allclose(found.epistemic, information, rtol=0.12)
    assert (model.update(x, y).predict(x).epistemic < found.epistemic).all()


def test_a_modules_own_variance_weights_the_rows_and_is_the_noise():
    mean, spread = nn.Linear(1, 1).double(), nn.Linear(1, 1).double()
    spread.weight.data[:] = 2
    module = modules.Wired(lambda m, x: (m.mean(x), m.spread(x).exp()), mean=mean, spread=spread)
    x = torch.randn(3000, 1).double()
    centre, variance = (part.detach() for part in module(x))
    y = centre + variance.sqrt() * torch.randn(3000, 1)
    model = lapex.from_torch(module, x, y, task="heteroscedastic")
    found, laplace = model.predict(x), model._scaled.estimator
    features = functional.pad(x, (0, 1), value=1.0)
    precision = features.T @ (features / variance) / laplace.noise**2
    precision += laplace.prior_precision * torch.eye(2)
    assert_allclose(found.epistemic[:, 0], (features @ precision.inverse() * features).sum(1), 1e-6)
    assert np.median(found.aleatoric / variance.numpy()) == pytest.approx(1, abs=0.08)
    module.function = lambda m, x: (m.mean(x), m.spread(x))
    with pytest.raises(ValueError, match="must be a variance"):
        lapex.from_torch(module, x, y, task="heteroscedastic")


@pytest.mark.parametrize("task", ["classification", "multilabel", "regression"])
@pytest.mark.parametrize("method", ["laplace_last", "laplace_full"])
def test_kronecker_factors_are_exact_for_one_row_through_a_linear_layer(method, task):
    layer, x = nn.Linear(3, 4, bias=False).double(), torch.randn(5, 3).double()
    y = torch.tensor([1]) if task == "classification" else torch.tensor([[1.0, 0, 0, 1]])
    factored, full = (
        lapex.from_torch(layer, x[:1], y, task=task, method=method, curvature=shape, **EVIDENCE)
        for shape in ("kronecker", "full")
    )
    assert factored.log_evidence == pytest.approx(full.log_evidence)
    first, second = (next(iter(vars(model.predict(x)).values())) for model in (factored, full))
    assert_allclose(first, second, rtol=1e-4)
    first, second = (model.sample(x, 5000).std(0) for model in (factored, full))
    assert_allclose(first, second, rtol=0.1, atol=1e-3)


def test_many_classes_get_kronecker_factors_and_no_row_gets_a_matrix():
    layer, x, y = nn.Linear(8, 300), torch.randn(60, 8), torch.randint(300, (60,))
    with torch.profiler.profile(record_shapes=True) as profile:
        model = lapex.from_torch(layer, x, y, **CLASSES)
        found = model.predict(x)
    shapes = [shape for event in profile.events() for shape in event.input_shapes]
    assert [300, 300] in shapes and all(s[:-2] in ([], [1]) for s in shapes if s[-2:] == [300, 300])
    assert_allclose(found.probabilities, layer(x).softmax(1).detach(), rtol=1e-4)
    assert len(set(model.select(x, 3))) == 3


def test_a_file_without_weights_is_small_and_needs_the_trained_module(tmp_path):
    def build():
        return nn.Sequential(nn.Linear(4000, 8), nn.Tanh(), nn.Linear(8, 2))

    module, x = build(), torch.randn(10, 4000)
    model = lapex.from_torch(module, x, torch.arange(10) % 2, **CLASSES)
    model.save(path := tmp_path / "model.npz", weights=False)
    assert path.stat().st_size < 10_000
    assert_same(lapex.load(path, module=module), model, x)
    with pytest.raises(ValueError, match="weights=False"):
        lapex.load(path, module=build())


@pytest.mark.parametrize(("outputs", "last"), [(3, nn.Softmax(1)), (1, nn.Sigmoid())])
def test_a_module_that_returns_probabilities_is_refused(outputs, last):
    module = nn.Sequential(nn.Linear(2, outputs), last)
    with pytest.raises(ValueError, match="needs the module's logits"):
        lapex.from_torch(module, torch.randn(4, 2), torch.arange(4) % 2, **CLASSES)
