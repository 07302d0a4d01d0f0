"""Small modules that use their weights in many ways, each with a batch of inputs."""

import warnings

import torch
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint


class Wired(nn.Module):
    """A module whose forward pass is a function of the module and x."""

    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, x):
        return self.function(self, x)


def around(function, inputs=4, **parts):
    """`function` has two linear layers to work with: `a` keeps the width, and `out` gives three."""
    return Wired(function, a=nn.Linear(inputs, inputs), out=nn.Linear(inputs, 3), **parts)


def mlp():
    return nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 8), nn.SiLU(), nn.Linear(8, 3))


def residual():
    return around(lambda m, x: m.out(x + m.a(m.norm(x)).tanh()), norm=nn.LayerNorm(4))


def cnn():
    return nn.Sequential(
        nn.Conv2d(2, 4, 3, padding=1, padding_mode="reflect"),
        nn.BatchNorm2d(4),
        nn.ReLU(inplace=True),
        nn.Conv2d(4, 6, (3, 2), stride=2, groups=2, bias=False),
        nn.GroupNorm(2, 6),
        nn.ConvTranspose2d(6, 4, 2, stride=2, groups=2, output_padding=1),
        nn.Conv2d(4, 2, 3, padding="same", dilation=2),
        nn.AdaptiveAvgPool2d(2),
        nn.Flatten(),
        nn.Linear(8, 3),
    )


def transformer():
    block = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)
    return around(lambda m, x: m.out(m.block(m.a(x)).mean(1)), block=block)


def language_model():
    """It has an embedding, and ties the output layer to it."""
    module = around(lambda m, x: m.out(m.a(m.words(x)).tanh()), words=nn.Embedding(3, 4))
    module.out.weight = module.words.weight
    return module


def normalised_weights():
    with warnings.catch_warnings(action="ignore"):
        return nn.Sequential(nn.utils.weight_norm(nn.Linear(4, 4)), nn.Tanh(), nn.Linear(4, 3))


def scripted():
    with warnings.catch_warnings(action="ignore"):
        return torch.jit.script(mlp())


def routed(m, x):
    result = x.clone()
    result[x[:, 0] > 0] = m.a(x[x[:, 0] > 0])
    return m.out(result)


FAST = {
    "mlp": (mlp, (4,)),
    "residual": (residual, (4,)),
    "cnn": (cnn, (2, 6, 6)),
    "transformer": (transformer, (6, 4)),  # the sequences are as long as the batch
    "sequences out": (lambda: around(lambda m, x: m.out(m.a(x).relu_())), (5, 4)),
    "1d and 3d": (
        lambda: Wired(
            lambda m, x: m.line(m.cube(x).tanh().flatten(2)).mean(2),
            cube=nn.Conv3d(1, 2, 2),
            line=nn.Conv1d(2, 3, 3),
        ),
        (1, 3, 3, 3),
    ),
    "used twice": (lambda: around(lambda m, x: m.out(m.a(m.a(x).tanh()))), (4,)),
    "unused": (lambda: around(lambda m, x: m.out(x)), (4,)),
    "detached": (lambda: around(lambda m, x: m.out(m.a(x).detach())), (4,)),
    "hooked": (lambda: around(lambda m, x: m.out(functional.linear(x, weight=m.a.weight))), (4,)),
}
"""Every parameter of these takes the fast way."""

SLOW = {
    "embedding": (language_model, None),
    "weight used directly": (lambda: around(lambda m, x: m.out(m.a(x) @ m.a.weight)), (4,)),
    "weight norm": (normalised_weights, (4,)),
    "scripted": (scripted, (4,)),
    "routed": (lambda: around(routed), (4,)),
    "rows interact": (lambda: around(lambda m, x: m.out(m.a(x).tanh().cumsum(0))), (4,)),
    "rows reordered": (lambda: around(lambda m, x: m.out(m.a(x.flip(0)).flip(0))), (4,)),
    "batch statistics": (
        lambda: around(
            lambda m, x: m.out(m.norm(m.a(x))), norm=nn.BatchNorm1d(4, track_running_stats=False)
        ),
        (4,),
    ),
    "shared by all rows": (
        lambda: around(lambda m, x: m.out(x * m.a(m.q).sum(0)), q=nn.Parameter(torch.ones(6, 4))),
        (4,),
    ),
    "recurrent": (
        lambda: around(lambda m, x: m.out(m.rnn(x)[0][:, -1]), rnn=nn.GRU(4, 4, batch_first=True)),
        (3, 4),
    ),
    "checkpointed": (
        lambda: around(lambda m, x: m.out(checkpoint(m.a, x, use_reentrant=False) @ m.a.weight)),
        (4,),
    ),
}
CASES = FAST | SLOW


def made(name, rows=6, dtype=torch.float64):
    """A module in evaluation mode with random weights and statistics, and inputs for it."""
    build, shape = CASES[name]
    module = build().to(dtype).eval()
    with torch.no_grad():
        for parameter in module.parameters():
            parameter.add_(0.2 * torch.randn_like(parameter))
        for buffer in module.buffers():
            buffer.add_(torch.rand(buffer.shape).to(buffer))
    return module, torch.randn(rows, *shape, dtype=dtype) if shape else torch.randint(3, (rows, 5))


def by_brute_force(module, x):
    """The whole Jacobian (*output shape, parameters), one backward pass for each value."""
    output, parameters = module(x), [p for p in module.parameters() if p.requires_grad]
    gradients = (
        torch.autograd.grad(value, parameters, retain_graph=True, materialize_grads=True)
        for value in output.flatten()
    )
    rows = [torch.cat([part.flatten() for part in parts]) for parts in gradients]
    return torch.stack(rows).view(*output.shape, -1)
