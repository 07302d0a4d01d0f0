import torch
from helpers import as_module
from torch.testing import assert_close

from lapex.estimators.dropout import Dropout
from lapex.estimators.ensemble import Ensemble
from lapex.estimators.predictive import Predictive
from lapex.estimators.settings import EstimatorSettings
from lapex.support.runtime import Runtime

PLAIN = {"log_variance_range": None, "hidden": (8, 8, 8, 8)}


def test_an_ensemble_has_the_moments_of_its_mixture():
    ensemble = Ensemble(2, 1, EstimatorSettings(members=4, **PLAIN), Runtime(0))
    x = torch.randn(5, 2)
    outputs = torch.stack([as_module(ensemble.network, member)(x) for member in range(4)], 1)
    parts = torch.distributions.Normal(outputs[..., 0], (outputs[..., 1] / 2).exp())
    mixture = torch.distributions.MixtureSameFamily(
        torch.distributions.Categorical(torch.ones(5, 4)), parts
    )
    predictive = ensemble.predict(x)
    assert_close(predictive.mean[:, 0], mixture.mean)
    assert_close((predictive.aleatoric + predictive.epistemic)[:, 0], mixture.variance)


def test_dropout_passes_are_distributed_as_torch_dropout():
    settings = EstimatorSettings(members=20_000, dropout_rate=0.25, dropout_layer="middle", **PLAIN)
    dropout, x = Dropout(2, 1, settings, Runtime(0)), torch.randn(3, 2)
    module = as_module(dropout.network)
    module.insert(4, torch.nn.Dropout(0.25))  # after the second hidden layer
    expected = module(x.expand(20_000, -1, -1))[..., :1]
    assert_close(dropout.predict(x).mean, expected.mean(0), rtol=0, atol=1e-3)
    assert_close(dropout.predict(x).epistemic, expected.var(0), rtol=0.05, atol=0)


def test_each_row_is_sampled_from_one_member():
    means = torch.tensor([-10.0, 10.0]).view(2, 1, 1).expand(2, 4000, 3)
    samples = Predictive(means, torch.full_like(means, 0.25)).sample(Runtime(0))
    assert (samples.sign() == samples[:, :1].sign()).all()
    assert abs(samples.sign().mean()) < 0.05
    assert abs(samples.abs().std() - 0.5) < 0.02


def test_a_linearised_sample_has_both_variances():
    ones = torch.ones(1, 20_000, 1)
    assert abs(Predictive(ones, ones, 3 * ones[0]).sample(Runtime(0)).var() - 4) < 0.15
