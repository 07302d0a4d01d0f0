"""The posterior against linear algebra done by hand, and against brute force."""

import math

import pytest
import torch
from helpers import as_module, number, two_headed
from torch.testing import assert_close

from lapex.estimators.laplace.likelihoods import Gaussian, Softmax
from lapex.estimators.laplace.posterior import Posterior
from lapex.estimators.laplace.sampled import SampledNetworks
from lapex.estimators.laplace.subset import Subset
from lapex.networks.heads import GaussianHeads
from lapex.networks.mlp import OneHeadedMLP
from lapex.support.runtime import Runtime

EXACT = {"rtol": 1e-10, "atol": 1e-10}
ONE = number(1)


def data(rows, inputs, outputs):
    return torch.randn(rows, inputs).double(), torch.randn(rows, outputs).double()


def fitted(subset, x, y, prior_precision=ONE, noise=ONE, **options):
    posterior = Posterior(subset, **options)
    posterior.fit(x, y)
    posterior.factorise(prior_precision, noise)
    return posterior


def covariance(posterior):
    root = posterior.curvature.colour(torch.eye(posterior.subset.size).double())
    return root.T @ root


def autograd_jacobian(network, x):
    """(rows, k, weights of the mean network)"""
    module, outputs = as_module(network), network.sizes[-1] // 2
    blocks = torch.func.jacrev(lambda p: torch.func.functional_call(module, p, x)[:, :outputs])(
        dict(module.named_parameters())
    )
    *hidden, weight, bias = blocks.values()
    kept = [*hidden, weight[:, :, :outputs], bias[:, :, :outputs]]
    return torch.cat([block.flatten(2) for block in kept], 2).detach()


def test_linear_model_equals_bayesian_linear_regression():
    (x, y), prior, noise = data(30, 3, 1), number(2.5), number(0.7)
    features = torch.cat([x, torch.ones(30, 1)], 1)
    expected = torch.linalg.inv(features.T @ features / noise**2 + prior * torch.eye(4))
    mean = expected @ features.T @ y[:, 0] / noise**2
    network = two_headed(3, (), 1)
    network.layers[0].weight[0, 0], network.layers[0].bias[0, 0] = mean[:3], mean[3]
    posterior = fitted(Subset.everything(network), x, y, prior, noise)

    assert_close(covariance(posterior), expected, **EXACT)
    marginal = features @ features.T / prior + noise**2 * torch.eye(30).double()
    evidence = torch.distributions.MultivariateNormal(0 * y[:, 0], marginal).log_prob(y[:, 0])
    assert_close(posterior.log_evidence(prior, noise), evidence, **EXACT)
    output, variance = posterior.linearised(x)
    assert_close(output[0, :, 0], features @ mean, **EXACT)
    assert_close(variance[:, 0], (features @ expected @ features.T).diagonal(), **EXACT)


def test_known_noise_variances_weight_the_curvature():
    """y = wx at x = (1, 1), with variances (1, 4). A second input tells the head which is which."""
    network = two_headed(2, (), 1)
    network.weights.zero_()
    network.layers[0].weight[0, 1, 1] = math.log(4)
    x = torch.stack([number(1, 0), number(1, 1)])
    subset = Subset(network, torch.tensor([0]))
    posterior = fitted(subset, x, 0 * x[:, :1], likelihood=Gaussian(GaussianHeads(None), True))
    assert covariance(posterior).item() == pytest.approx(4 / 9, abs=1e-12)


def test_samples_have_the_inverse_of_the_precision_for_covariance():
    """One row of (1, 1) and a prior of 1 make the precision [[2, 1], [1, 2]]."""
    subset = Subset(two_headed(2, (), 1), torch.tensor([0, 1]))
    samples = fitted(subset, number(1, 1)[None], ONE[None]).curvature.sample(100_000, Runtime(0))
    assert_close(samples.T.cov(), number(2, -1, -1, 2).view(2, 2) / 3, rtol=0, atol=0.01)


def test_subnetwork_of_all_weights_equals_full_laplace():
    network, (x, y) = two_headed(2, (5, 4), 2), data(20, 2, 2)
    full = fitted(Subset.everything(network), x, y)
    subnet = fitted(Subset.largest(network, torch.rand(full.subset.size), 10_000), x, y)
    assert_close(subnet.linearised(x), full.linearised(x), **EXACT)
    assert_close(subnet.log_evidence(ONE, ONE), full.log_evidence(ONE, ONE), **EXACT)


def test_a_larger_subnetwork_never_has_less_variance():
    network, (x, y) = two_headed(2, (6, 6), 2), data(20, 2, 2)
    scores = torch.rand(Subset.everything(network).size)
    subsets = [Subset.largest(network, scores, size) for size in (1, 5, 20, 50, 74)]
    variances = torch.stack([fitted(s, x, y).linearised(3 * x)[1] for s in subsets])
    assert (variances.diff(dim=0) >= -1e-12).all()


def test_last_layer_sampled_and_linearised_agree():
    network, (x, y) = two_headed(2, (6,), 3), data(20, 2, 3)
    posterior = fitted(Subset.last_layer(network), x, y)
    samples = SampledNetworks(posterior.subset, posterior.curvature.sample(40_000, Runtime(0)))
    assert_close(samples(x)[..., :3].var(0), posterior.linearised(x)[1], rtol=0.04, atol=0)


def test_a_sampled_subnetwork_agrees_with_its_linearisation_only_near_the_map():
    network, (x, y) = two_headed(2, (6, 6), 2), data(20, 2, 2)
    scores = torch.rand(Subset.everything(network).size)
    posterior = fitted(Subset.largest(network, scores, 40), x, y)
    deviations = posterior.curvature.sample(40_000, Runtime(0))

    def sampled_variance(shrink):
        outputs = SampledNetworks(posterior.subset, deviations / shrink)(x)
        return outputs[..., :2].var(0) * shrink**2

    linearised = posterior.linearised(x)[1]
    assert_close(sampled_variance(1000), linearised, rtol=0.05, atol=0)
    assert not torch.allclose(sampled_variance(1), linearised, rtol=0.2, atol=0)


@pytest.mark.parametrize("size", [1, 12, 400, 10_000])
def test_sampled_networks_equal_copies_with_changed_weights(size):
    network, (x, _) = two_headed(3, (30, 30), 2, "swish"), data(9, 3, 2)
    everything = Subset.everything(network)
    scores = torch.rand(everything.size)
    scores[[100, everything.size - 1]] += 1  # biases, in a hidden layer and in the last
    subset = Subset.largest(network, scores, size)
    deviations = torch.randn(4, subset.size).double()
    outputs = SampledNetworks(subset, deviations)(x)
    for deviation, output in zip(deviations, outputs, strict=True):
        change = torch.zeros(everything.size).double().index_copy(0, subset.indices, deviation)
        # The variance head's 60 weights and 2 biases don't change.
        change = torch.cat([change[:-2], torch.zeros(60), change[-2:], torch.zeros(2)])
        assert_close(output, as_module(network.with_weights(network.weights + change))(x))


@pytest.mark.parametrize("per_output", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("curvature", ["full", "diagonal"])
@pytest.mark.parametrize("which", ["all", "last", "some"])
def test_noise_per_output_and_weighting_equal_brute_force(which, curvature, weighted, per_output):
    network, (x, y), heads = two_headed(2, (5, 4), 3), data(15, 2, 3), GaussianHeads(None)
    subset = {
        "all": Subset.everything(network),
        "last": Subset.last_layer(network),
        "some": Subset.largest(network, torch.rand(54), 20),
    }[which]
    prior = number(0.6).requires_grad_()
    noise = (number(0.3, 1, 2) if per_output else number(0.5)).requires_grad_()
    options = {"noise_per_output": per_output, "likelihood": Gaussian(heads, weighted)}
    posterior = fitted(subset, x, y, prior.detach(), noise.detach(), curvature=curvature, **options)

    mean, head = heads.moments(network(x)[0])
    variance = noise**2 * (head if weighted else torch.ones_like(head))
    jacobian = autograd_jacobian(network, x)[..., subset.indices]
    ggn = torch.einsum("nkp,nk,nkq->pq", jacobian, 1 / variance, jacobian)
    precision = (ggn if curvature == "full" else ggn.diag().diag()) + prior * torch.eye(subset.size)
    assert_close(covariance(posterior), precision.inverse())
    expected = torch.einsum("nkp,pq,nkq->nk", jacobian, precision.inverse(), jacobian)
    assert_close(posterior.linearised(x)[1], expected)

    evidence = torch.distributions.Normal(mean, variance.sqrt()).log_prob(y).sum()
    evidence += (subset.size * prior.log() - prior * posterior.squared_norm - precision.logdet())[
        0
    ] / 2
    ours = posterior.log_evidence(prior, noise)
    assert_close(ours, evidence)
    assert_close(
        torch.autograd.grad(ours, [prior, noise]), torch.autograd.grad(evidence, [prior, noise])
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_kronecker_blocks_are_exact_for_one_row(weighted):
    network, (x, y), heads = two_headed(2, (4,), 2), data(1, 2, 2), GaussianHeads(None)
    options = {
        "noise": number(0.3, 2),
        "noise_per_output": True,
        "likelihood": Gaussian(heads, weighted),
    }
    kronecker, full = (
        covariance(fitted(Subset.everything(network), x, y, curvature=c, **options)).inverse()
        for c in ("kronecker", "full")
    )
    blocks = torch.block_diag(*(torch.ones(size, size) for size in (8, 4, 8, 2)))
    assert_close(kronecker, full * blocks)


@pytest.mark.parametrize("curvature", ["full", "kronecker", "diagonal"])
@pytest.mark.parametrize("per_output", [False, True])
def test_converged_evidence_is_a_maximum(curvature, per_output):
    network, (x, y) = two_headed(2, (5,), 2), data(40, 2, 2)
    posterior = Posterior(Subset.everything(network), curvature, noise_per_output=per_output)
    posterior.fit(x, y * number(0.5, 4))
    prior, noise = posterior.tune(steps=None)
    best = posterior.log_evidence(prior, noise)
    for _ in range(30):
        nudges = (0.01 * torch.randn(1 + len(noise))).exp()
        assert posterior.log_evidence(prior * nudges[:1], noise * nudges[1:]) < best


def test_chunks_add_up_to_the_whole(monkeypatch):
    network, (x, y) = two_headed(2, (14, 14), 2), data(50, 2, 2)  # more than one strip of weights
    jacobian = autograd_jacobian(network, x).flatten(0, 1)
    expected = (jacobian.T @ jacobian + torch.eye(jacobian.shape[1])).inverse()
    monkeypatch.setattr("lapex.estimators.laplace.posterior.CHUNK_VALUES", 4000)
    posterior = fitted(Subset.everything(network), x, y)
    assert 1 < posterior.chunk_rows < 10
    assert_close(posterior.linearised(x)[1].flatten(), (jacobian @ expected @ jacobian.T).diag())


@pytest.mark.parametrize("likelihood", ["plain", "weighted", "softmax"])
def test_the_evidence_counts_every_chunk(likelihood, monkeypatch):
    network, (x, y) = two_headed(2, (5,), 3), data(12, 2, 3)
    gaussian = Gaussian(GaussianHeads(None), likelihood == "weighted")
    posterior = Posterior(Subset.everything(network), likelihood=gaussian)
    if likelihood == "softmax":
        network = OneHeadedMLP.random((2, 5, 3), "tanh", 1, Runtime(0), torch.float64)
        posterior, y = (
            Posterior(Subset.everything(network), likelihood=Softmax()),
            torch.eye(3).double()[y.argmax(1)],
        )
    evidences = []
    for rows in (12, 5):
        monkeypatch.setattr(Posterior, "chunk_rows", rows)
        posterior.fit(x, y)
        evidences.append(posterior.log_evidence(2 * ONE, ONE))
    assert_close(*evidences, **EXACT)


@pytest.mark.parametrize("rows", [1, 6])
def test_few_rows_take_a_shortcut_to_the_same_posterior(rows):
    network, (x, y), prior, noise = two_headed(3, (6, 5), 2), data(rows, 3, 2), 3 * ONE, ONE / 4
    x[-1] = x[0]  # so that the curvature loses rank
    short = fitted(Subset.everything(network), x, y, prior, noise, rows=rows)
    assert type(short.curvature).__name__ == "LowRank"
    columns = autograd_jacobian(network, x).flatten(0, 1)
    expected = torch.linalg.inv(
        columns.T @ columns / noise**2 + prior * torch.eye(columns.shape[1])
    )
    assert_close(covariance(short), expected, **EXACT)
    new = data(4, 3, 2)[0]
    slopes = autograd_jacobian(network, new)
    assert_close(short.linearised(new)[1], (slopes @ expected * slopes).sum(2), **EXACT)
    dense = fitted(Subset.everything(network), x, y)
    assert_close(short.log_evidence(prior, noise), dense.log_evidence(prior, noise), **EXACT)
