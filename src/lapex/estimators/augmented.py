"""Test-time augmentation: each member's prediction is a mixture over noisy copies of the input."""

import torch
from torch import Tensor

from lapex.estimators.base import Estimator, Predictive
from lapex.networks.heads import entropy

COPIES = 8


def augmented(estimator: Estimator, x: Tensor) -> Predictive:
    """Predict from noisy copies of x in antithetic pairs. Their spread counts as aleatoric."""
    noise = estimator.runtime.normal(COPIES // 2, *x.shape, dtype=x.dtype)
    shifts = estimator.settings.test_noise * torch.cat([noise, -noise])
    generator, copies = estimator.runtime.generator, []
    before = generator.get_state()
    for shift in shifts:  # every copy gets the same random draws, such as dropout masks
        generator.set_state(before)
        copies.append(estimator.predict(x + shift))
    means = torch.stack([copy.means for copy in copies])
    mean, variance = means.mean(0), torch.stack([copy.variances for copy in copies]).mean(0)
    if estimator.settings.classifies:
        variance += entropy(mean) - entropy(means).mean(0)
    else:
        variance += means.var(0, correction=0)
    analytic = [copy.analytic_variance for copy in copies if copy.analytic_variance is not None]
    return Predictive(mean, variance, torch.stack(analytic).mean(0) if analytic else None)
