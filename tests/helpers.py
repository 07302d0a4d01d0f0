"""What several test files share."""

from itertools import pairwise
from pathlib import Path

import torch
from torch import nn

from lapex.app.catalogue import CATALOGUE
from lapex.estimators.laplace.library import SharpSwish
from lapex.networks.mlp import MLP
from lapex.pipeline.config import load_config
from lapex.support.runtime import Runtime

ROOT = Path(__file__).resolve().parents[1]
CONFIG = ROOT / "workflow/config"
CARD = {"name": "NVIDIA A100", "capability": [8, 0], "free_gb": 39.5, "total_gb": 40.0}
GOOD_GPU = {
    "torch": "2.14.1",
    "torch_cuda": "13.0",
    "driver_cuda": "13.1",
    "architectures": ["sm_75", "sm_80", "sm_120"],
    "cards": [CARD],
}
"""What the probe prints on a machine where everything works."""


def study(scale="smoke", **overrides):
    return load_config(CATALOGUE.schema, CONFIG, scale, overrides)


def two_headed(inputs, hidden, outputs, activation="tanh", seed=0, dtype=torch.float64):
    return MLP.random((inputs, *hidden, 2 * outputs), activation, 1, Runtime(seed), dtype)


def as_module(network, member=0):
    """One member as plain torch.nn layers, which autograd can differentiate."""
    activation = {"swish": nn.SiLU, "tanh": nn.Tanh, "relu": nn.ReLU, "sharp_swish": SharpSwish}[
        network.activation_name
    ]
    layers = [m for sizes in pairwise(network.sizes) for m in (nn.Linear(*sizes), activation())]
    module = nn.Sequential(*layers[:-1]).to(network.weights.dtype)
    nn.utils.vector_to_parameters(network.weights[member].clone(), module.parameters())
    return module


def residual_features(module, x):
    """The last features of `as_module`'s layers, with a shortcut around each activation."""
    for index, (layer, activation) in enumerate(zip(module[:-1:2], module[1::2], strict=True)):
        keeps_width = index > 0 and layer.in_features == layer.out_features
        x = (x if keeps_width else layer(x)) + activation(layer(x))
    return x


def flat(tensors):
    return torch.cat([tensor.detach().flatten() for tensor in tensors])


def number(*values):
    return torch.tensor(values, dtype=torch.float64)
