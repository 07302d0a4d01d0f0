"""The config's `regression` section. workflow/config/thesis.yaml explains each setting."""

from typing import Self

from pydantic import Field, model_validator

from lapex.estimators.settings import EstimatorSettings
from lapex.support.registry import PROBLEMS
from lapex.support.setting_types import Distinct, Method, Problem, Seeds
from lapex.support.settings import Count, Settings

UCI_BENCHMARK = "boston_standard"
"""This problem isn't in the thesis. It measures the recipe that `compare` uses."""
THESIS_PROBLEMS = [name for name in PROBLEMS if name != UCI_BENCHMARK]


class Overrides(Settings):
    """The settings that the simulated problem overrides."""

    standardise_inputs: bool | None = None
    epochs: dict[Method, Count] = Field(default_factory=dict)


class RegressionSettings(Settings):
    problems: Distinct[Problem]
    methods: Distinct[Method]
    seeds: Seeds
    estimator: EstimatorSettings
    simulated: Overrides

    @model_validator(mode="after")
    def _check_methods(self) -> Self:
        for method in self.methods:
            self.estimator.check_method(method)
        return self

    def estimator_for(self, problem: str, method: str) -> EstimatorSettings:
        settings = self.estimator.for_method(method)
        if not problem.startswith("simulated"):
            return settings
        settings = settings.changed(epochs=self.simulated.epochs.get(method, settings.epochs))
        if self.simulated.standardise_inputs is not None:
            settings = settings.changed(standardise_inputs=self.simulated.standardise_inputs)
        return settings
