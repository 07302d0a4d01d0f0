"""The posterior against laplace-torch, over random shapes and masks."""

import numpy as np
import pytest
import torch
from helpers import two_headed
from hypothesis import given, settings
from hypothesis import strategies as st
from laplace import Laplace
from laplace.curvature import GGNInterface
from laplace.utils import LargestMagnitudeSubnetMask, LargestVarianceDiagLaplaceSubnetMask
from torch.testing import assert_close

import lapex
from lapex.datasets import simulated
from lapex.estimators.laplace.estimator import Subnet
from lapex.estimators.laplace.library import batches, library_posterior, mean_module
from lapex.estimators.laplace.posterior import Posterior
from lapex.estimators.laplace.subset import Subset
from lapex.estimators.settings import EstimatorSettings
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime

KINDS = [(w, c) for w in ("all", "last", "mask") for c in ("full", "kronecker", "diagonal")]
KINDS.remove(("mask", "kronecker"))


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.float64, 1e-9)])
@pytest.mark.parametrize(("which", "curvature"), KINDS)
@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(
    inputs=st.integers(1, 5),
    hidden=st.lists(st.integers(2, 12), min_size=1, max_size=4),
    outputs=st.integers(1, 4),
    rows=st.integers(2, 30),
    activation=st.sampled_from(["sharp_swish", "swish", "tanh", "relu"]),
    share=st.floats(0.01, 0.95),
    seed=st.integers(0, 1000),
)
def test_variance_and_evidence_equal_laplace_torch(
    which, curvature, dtype, tolerance, inputs, hidden, outputs, rows, activation, share, seed
):
    torch.manual_seed(seed)
    network = two_headed(inputs, hidden, outputs, activation, seed, dtype)
    x, y, new = (torch.randn(rows, n, dtype=dtype) for n in (inputs, outputs, inputs))
    subset = Subset.last_layer(network) if which == "last" else Subset.everything(network)
    if which == "mask":
        subset = Subset.largest(network, torch.rand(subset.size), 1 + int(share * subset.size))
    prior, noise = 0.5 + torch.rand(2, 1, dtype=dtype)

    # The default backend rounds a full curvature to float32, whatever the network's type.
    backend = {"backend": GGNInterface} if curvature == "full" else {}
    theirs = library_posterior(
        subset, curvature, prior_precision=prior, sigma_noise=noise, **backend
    )
    theirs.fit(batches(x, y, 8))
    ours = Posterior(subset, curvature)
    ours.fit(x, y)
    ours.factorise(prior.double(), noise.double())

    mean, covariance = theirs(new, pred_type="glm")
    output, variance = ours.linearised(new)
    assert_close(output[0, :, :outputs], mean)
    assert_close(variance, covariance.diagonal(dim1=1, dim2=2), rtol=tolerance, atol=0)
    evidence = ours.log_evidence(prior.double(), noise.double()).item()
    assert evidence == pytest.approx(theirs.log_marginal_likelihood().item(), rel=tolerance)


def test_the_thesis_recipe_equals_a_plain_laplace_torch_script():
    data = simulated.split()
    x, y = torch.tensor(data["x_train"]), torch.tensor(data["y_train"][:, None])
    options = {
        "recipe": "thesis",
        "epochs": 30,
        "precision": "float64",
        "standardise_inputs": False,
    }
    models = [
        lapex.fit("laplace_subnet", x, y, backend=backend, **options)
        for backend in ("lapex", "laplace_torch")
    ]
    module = mean_module(models[0]._scaled.estimator.network)

    indices = LargestMagnitudeSubnetMask(module, 200).select()
    theirs = Laplace(module, "regression", "subnetwork", "full", subnetwork_indices=indices)
    theirs.fit(batches(x, y, 50))
    logarithms = torch.ones(2, 1, dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.Adam([logarithms], lr=0.1)
    for _ in range(20):
        optimiser.zero_grad()
        (-theirs.log_marginal_likelihood(*logarithms.exp())).backward()
        optimiser.step()
    theirs.log_marginal_likelihood(*logarithms.detach().exp())
    expected = theirs(torch.tensor(data["x_test"]))[1][:, 0]
    for model in models:
        np.testing.assert_allclose(model.predict(data["x_test"]).epistemic, expected, rtol=1e-8)


def test_largest_variance_picks_the_weights_that_laplace_torch_picks():
    x, y = torch.randn(2, 40, 2).double()
    options = {"hidden": (6, 6), "epochs": 5, "subnet_size": 15, "precision": "float64"}
    options["curvature_weighted"] = False
    ours = Subnet(2, 2, EstimatorSettings(subnet_selection="variance", **options), Runtime(0))
    ours.fit(x, y, Loops())
    diagonal = library_posterior(Subset.everything(ours.network), "diagonal")

    mask = LargestVarianceDiagLaplaceSubnetMask(diagonal.model, 15, diagonal)
    assert ours.indices.tolist() == mask.select(batches(x, y, 20)).tolist()
