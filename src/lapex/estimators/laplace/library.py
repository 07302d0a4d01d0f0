"""Posteriors from laplace-torch: Table 3.1's backend, and the reference in tests and timings."""

import warnings
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

from lapex.estimators.laplace.curvature.dense import Dense
from lapex.estimators.laplace.posterior import Batches, Posterior
from lapex.estimators.laplace.subset import Subset, mean_sizes, mean_weights
from lapex.networks.mlp import MLP, SHARPNESS
from lapex.support.errors import LapexError


class SharpSwish(nn.Module):
    def forward(self, z: Tensor) -> Tensor:
        return z * (SHARPNESS * z).sigmoid()


MODULES = {"swish": nn.SiLU, "sharp_swish": SharpSwish, "tanh": nn.Tanh, "relu": nn.ReLU}
STRUCTURES = {"full": "full", "kronecker": "kron", "diagonal": "diag"}


def mean_module(network: MLP) -> nn.Sequential:
    """The mean network as an ordinary torch module."""
    modules: list[nn.Module] = []
    for inputs, outputs in pairwise(mean_sizes(network)):
        modules += [nn.Linear(inputs, outputs, device="meta"), MODULES[network.activation_name]()]
    weights = mean_weights(network)
    module = nn.Sequential(*modules[:-1]).to_empty(device=weights.device).to(weights.dtype)
    nn.utils.vector_to_parameters(weights, module.parameters())
    return module


def library_posterior(subset: Subset, curvature: str = "full", **options: Any) -> Any:
    """An unfitted laplace-torch posterior over the same weights."""
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        from laplace import Laplace  # this import takes about ten seconds

    if subset.is_last_layer:
        weights = "last_layer"
    elif subset.size == len(mean_weights(subset.network)):
        weights = "all"
    else:
        weights, options["subnetwork_indices"] = "subnetwork", subset.indices.cpu()
    module = mean_module(subset.network)
    return Laplace(module, "regression", weights, STRUCTURES[curvature], **options)


def batches(x: Tensor, y: Tensor, size: int) -> DataLoader[tuple[Tensor, ...]]:
    # A separate generator keeps the loader from drawing on torch's global one.
    return DataLoader(TensorDataset(x, y), batch_size=size, generator=torch.Generator())


class LibraryPosterior(Posterior):
    """A full posterior whose curvature and evidence are laplace-torch's."""

    curvature: Dense

    def __init__(self, subset: Subset) -> None:
        super().__init__(subset)
        self.curvature = Dense(subset, noises=1, weighted=False)

    def fit_batches(self, data: Batches) -> None:
        ((x, y, counts),) = data
        if counts is not None:
            raise LapexError("`backend: laplace_torch` takes no `sample_weight`.")
        self.curvature.check_memory()
        # In float64, because rounding can make a float32 curvature's determinant negative.
        precise = self.network.with_weights(self.network.weights.double())
        self.library = library_posterior(Subset(precise, self.subset.indices))
        self.library.fit(batches(x.double(), y.double(), 64))
        self.curvature.start()
        self.curvature.spectrum.sums[0] = self.library.H

    def log_evidence(self, prior_precision: Tensor, noise: Tensor) -> Tensor:
        return self.library.log_marginal_likelihood(prior_precision, noise)
