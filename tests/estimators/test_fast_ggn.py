"""The Jacobians of users' modules against autograd, and the backend against laplace-torch's."""

import copy

import modules
import pytest
import torch
from laplace import Laplace
from torch.testing import assert_close
from torch.utils.data import DataLoader, TensorDataset

import lapex
from lapex.estimators.laplace.modules import jacobians
from lapex.estimators.laplace.modules.exactness import exact_cuda, exact_on

EXACT = {"rtol": 1e-9, "atol": 1e-12}


def chosen_columns(module, x, indices):
    return jacobians.jacobian(module, x, jacobians.choose(list(module.parameters()), indices))[0]


@pytest.mark.parametrize("share", [1, 0.15])
@pytest.mark.parametrize("name", modules.CASES)
def test_the_columns_equal_autograds(name, share):
    module, x = modules.made(name)
    expected = modules.by_brute_force(module, x)
    indices = torch.randperm(size := expected.shape[-1])[: round(share * size)]
    assert_close(chosen_columns(module, x, indices), expected[..., indices], **EXACT)
    assert all(parameter.grad is None for parameter in module.parameters())


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("name", modules.FAST)
def test_ordinary_layers_never_take_the_slow_way(name, dtype, monkeypatch):
    monkeypatch.setattr(jacobians, "_by_autograd", lambda *_: pytest.fail("It fell back."))
    module, x = modules.made(name, dtype=dtype)
    expected = modules.by_brute_force(module, x)
    with torch.inference_mode():
        found = chosen_columns(module, x.clone(), torch.arange(expected.shape[-1]))
    assert_close(found, expected, rtol=1e-4, atol=1e-4)


def test_a_large_row_or_column_hides_no_other_use_of_a_weight_in_float32():
    module = modules.around(lambda m, x: m.a(x) + x.tanh() @ m.a.weight.T)
    x = torch.randn(6, 4)
    x[:, 0] *= 1e5
    x[0] *= 1e5
    expected = modules.by_brute_force(module, x)
    assert_close(chosen_columns(module, x, torch.arange(16)), expected[..., :16])


def test_a_module_in_training_mode_is_differentiated_as_it_is_and_its_statistics_move_once():
    module, x = modules.made("cnn")
    expected = modules.by_brute_force(module.train(), x)
    twin = copy.deepcopy(module)
    twin(x[:1]), chosen_columns(module, x[:1], torch.arange(90))
    assert_close(module.state_dict(), twin.state_dict())
    assert_close(chosen_columns(module, x, torch.arange(90)), expected[..., :90], **EXACT)


def fitted(module, x, y, task, weights, structure, **options):
    laplace = Laplace(module, task, weights, structure, **options)
    laplace.fit(DataLoader(TensorDataset(x, y), batch_size=6))
    covariance = laplace._glm_predictive_distribution(x[:4])[1]
    return covariance, laplace.log_marginal_likelihood()


@pytest.mark.filterwarnings("ignore:There is a performance drop")
@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize("name", ["mlp", "residual", "cnn", "transformer"])
def test_variances_and_evidence_equal_the_default_backends(name, task):
    module, x = modules.made(name, rows=14)
    y = torch.randn(14, 3, dtype=x.dtype) if task == "regression" else torch.randint(3, (14,))
    size = sum(parameter.numel() for parameter in module.parameters())
    arguments = module, x, y, task, "subnetwork", "full"
    options = {"subnetwork_indices": torch.randperm(size)[:30]}
    ours = fitted(*arguments, backend=lapex.FastGGN, **options)
    assert_close(ours, fitted(*arguments, **options), **EXACT)


@pytest.mark.parametrize(
    "kind", [("all", "full"), ("all", "diag"), ("all", "kron"), ("last_layer", "full")]
)
def test_other_posteriors_equal_the_default_backends_with_a_frozen_layer(kind):
    module, x = modules.made("mlp", rows=9)
    module[0].requires_grad_(False)
    arguments = module, x, torch.randn(9, 3, dtype=x.dtype), "regression", *kind
    assert_close(
        fitted(*arguments, backend=lapex.FastGGN), fitted(*arguments), rtol=1e-6, atol=1e-9
    )


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("name", modules.CASES)
def test_the_columns_follow_the_module_to_a_gpu(name):
    module, x = modules.made(name)
    expected = modules.by_brute_force(module, x)
    with exact_on(torch.device("cuda"), module):
        found = chosen_columns(module.cuda(), x.cuda(), torch.arange(expected.shape[-1]))
    assert_close(found, expected.cuda(), **EXACT)


@pytest.mark.parametrize(("name", "has_cudnn"), [("recurrent", False), ("cnn", True)])
def test_a_gpu_gets_no_tf32_and_no_cudnn_for_a_recurrent_module(name, has_cudnn):
    def switches():
        cudnn = torch.backends.cudnn
        return cudnn.enabled, cudnn.conv.fp32_precision, torch.backends.cuda.matmul.fp32_precision

    before = switches()
    with exact_cuda(modules.made(name)[0]):
        assert switches() == (has_cudnn, "ieee", "ieee")
    assert switches() == before and torch.backends.cudnn.allow_tf32


def test_a_network_that_is_frozen_after_the_fit_keeps_its_variance():
    module, x = modules.made("mlp")
    posterior = Laplace(module, "regression", "all", "full", backend=lapex.FastGGN)
    posterior.fit(DataLoader(TensorDataset(x, module(x).detach()), 3))
    before = posterior(x)[1]
    module.requires_grad_(False)
    assert_close(posterior(x)[1], before)
    assert not any(parameter.requires_grad for parameter in module.parameters())
