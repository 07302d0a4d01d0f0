"""Test-time augmentation: each member's prediction is a mixture over noisy copies of the input."""

from collections.abc import Callable
from typing import TypeVar

import torch
from torch import Tensor

from lapex.estimators.base import Estimator
from lapex.estimators.forecast import Adjustment, Forecast
from lapex.estimators.predictive import Predictive
from lapex.networks.heads import entropy

COPIES = 8

Given = TypeVar("Given")
Result = TypeVar("Result")


class AugmentedForecast(Forecast):
    """Predicts from noisy copies of x in antithetic pairs. Their spread counts as aleatoric."""

    def __init__(self, estimator: Estimator, x: Tensor) -> None:
        self.estimator = estimator
        noise = estimator.runtime.normal(COPIES // 2, *x.shape, dtype=x.dtype)
        shifts = estimator.settings.test_noise * torch.cat([noise, -noise])
        self.copies = self._alike(estimator.forecast, [x + shift for shift in shifts])

    def _alike(self, function: Callable[[Given], Result], copies: list[Given]) -> list[Result]:
        """Apply a function to each copy with the same random draws, such as dropout masks."""
        generator, results = self.estimator.runtime.generator, []
        before = generator.get_state()
        for copy in copies:
            generator.set_state(before)
            results.append(function(copy))
        return results

    def predictive(self, adjustment: Adjustment) -> Predictive:
        copies = self._alike(lambda copy: copy.predictive(adjustment), self.copies)
        means = torch.stack([copy.means for copy in copies])
        mean, variance = means.mean(0), torch.stack([copy.variances for copy in copies]).mean(0)
        if self.estimator.settings.classifies:
            variance += entropy(mean) - entropy(means).mean(0)
        else:
            variance += means.var(0, correction=0)
        analytic = [copy.analytic_variance for copy in copies if copy.analytic_variance is not None]
        return Predictive(mean, variance, torch.stack(analytic).mean(0) if analytic else None)
