"""DDU's residual network, against autograd."""

import pytest
import torch
from helpers import as_module, flat, residual_features

from lapex.networks.residual import ResidualMLP
from lapex.support.runtime import Runtime


@pytest.mark.parametrize("hidden", [(4,), (4, 4, 4), (3, 5, 5, 2)])
def test_the_output_and_the_gradient_match_autograd(hidden):
    network = ResidualMLP.random((3, *hidden, 2), "relu", 1, Runtime(0), torch.float64)
    x, signal = (Runtime(1).normal(6, size, dtype=torch.float64) for size in (3, 2))
    module, trace = as_module(network), network.trace(x)
    expected = module[-1](residual_features(module, x))
    torch.testing.assert_close(trace.output[0], expected.detach())
    layers = {
        index: torch.cat([(back[0] @ trace.inputs[index].mT).flatten(), back[0].sum(1)])
        for index, back in network.sweep(trace, signal[None])
    }
    gradient = torch.autograd.grad(expected, list(module.parameters()), signal)
    torch.testing.assert_close(flat(layers[index] for index in sorted(layers)), flat(gradient))
