import pytest
import torch
from helpers import as_module, flat
from scipy import stats
from torch.testing import assert_close

from lapex.networks.mlp import MLP
from lapex.support.runtime import Runtime


@pytest.mark.parametrize("activation", ["sharp_swish", "swish", "tanh", "relu"])
@pytest.mark.parametrize("hidden", [(), (5,), (6, 4, 5)])
def test_outputs_and_gradients_equal_autograd(activation, hidden):
    network = MLP.random((3, *hidden, 2), activation, 3, Runtime(0), torch.float64)
    x, upstream = torch.randn(3, 7, 3).double(), torch.randn(3, 7, 2).double()
    gradient = network.with_weights(torch.empty_like(network.weights))
    network.weight_gradient(network.trace(x), upstream, into=gradient)
    by_input = network.input_gradient(network.trace(x), upstream)
    for member in range(3):
        module, inputs = as_module(network, member), x[member].clone().requires_grad_()
        assert_close(network(x)[member], module(inputs))
        module(inputs).backward(upstream[member])
        assert_close(gradient.weights[member], flat(p.grad for p in module.parameters()))
        assert_close(by_input[member], inputs.grad)


def test_gradient_through_a_dropout_mask_equals_autograd():
    network = MLP.random((3, 5, 4, 2), "tanh", 1, Runtime(0), torch.float64)
    x, mask = torch.randn(7, 3).double(), 2 * torch.rand(1, 5, 7).round().double()
    gradient = network.with_weights(torch.empty_like(network.weights))
    network.weight_gradient(network.trace(x, {0: mask}), torch.ones(1, 7, 2).double(), gradient)
    module = as_module(network)
    module[2:](module[:2](x) * mask[0].T).sum().backward()
    assert_close(gradient.weights[0], flat(p.grad for p in module.parameters()))


def test_initial_weights_are_spread_as_torch_spreads_them():
    layer = MLP.random((400, 300), "tanh", 1, Runtime(0)).layers[0]
    assert layer.weight.std() == pytest.approx(torch.nn.Linear(400, 300).weight.std().item(), 0.02)


def test_xaviers_rule_draws_as_torchs_own_functions_do():
    network = MLP.random((300, 200, 100), "swish", 1, Runtime(0), initialisation="xavier")
    torch.manual_seed(0)
    rules = torch.nn.init.xavier_uniform_, torch.nn.init.xavier_normal_
    for layer, rule in zip(network.layers, rules, strict=True):
        expected = rule(torch.empty_like(layer.weight[0]))
        assert stats.ks_2samp(layer.weight.flatten(), expected.flatten()).pvalue > 0.01
        assert not layer.bias.any()
