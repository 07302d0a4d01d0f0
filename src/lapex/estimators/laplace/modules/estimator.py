"""The Laplace methods on a module that is already trained."""

from typing import Any

import torch
from torch import Tensor

from lapex.estimators.laplace.estimator import Laplace
from lapex.estimators.laplace.modules.network import ModuleNetwork, ModuleSubset, SampledModules
from lapex.estimators.scaled import ScaledEstimator
from lapex.runtime import Runtime
from lapex.settings.estimator import EstimatorSettings


class ConstantNoise:
    """Stands in for the variance head, with the noise that the evidence picked."""

    def __init__(self, estimator: Laplace) -> None:
        self.estimator = estimator

    def moments(self, output: Tensor) -> tuple[Tensor, Tensor]:
        return output, self.estimator.noise.square().to(output).expand_as(output)


class OnModule(ScaledEstimator):
    """A Laplace method whose MLP is replaced by the module. Nothing is standardised."""

    estimator: Any

    def __init__(
        self, method: str, network: ModuleNetwork, settings: EstimatorSettings, runtime: Runtime
    ) -> None:
        super().__init__(method, 1, network.outputs, settings, runtime)
        self.estimator.network = network
        self.estimator.subsets, self.estimator.sampled_networks = ModuleSubset, SampledModules
        if not settings.classifies:
            self.estimator.heads = ConstantNoise(self.estimator)

    def standardise(self, x: Tensor) -> Tensor:
        return x if x.dtype == torch.int64 else x.to(self.estimator.network.weights.dtype)
