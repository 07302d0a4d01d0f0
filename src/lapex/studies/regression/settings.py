"""The config's `regression` section. workflow/config/thesis.yaml explains each setting."""

from typing import Self

from pydantic import Field, model_validator

from lapex.estimators.settings import EstimatorSettings
from lapex.support.registry import PROBLEMS
from lapex.support.setting_types import Distinct, Method, Problem, Seeds
from lapex.support.settings import Settings

UCI_BENCHMARK = "boston_standard"
"""This problem isn't in the thesis. It measures the recipe that `compare` uses."""
THESIS_PROBLEMS = [name for name in PROBLEMS if name != UCI_BENCHMARK]


class Overrides(Settings):
    """The settings that the simulated problem overrides."""

    standardise_inputs: bool | None = None


class RegressionSettings(Settings):
    problems: Distinct[Problem]
    methods: Distinct[Method]
    seeds: Seeds
    estimator: EstimatorSettings
    changes: dict[Method, dict[str, object]] = Field(default_factory=dict)
    """For each method, the settings in which it differs from `estimator`."""
    simulated: Overrides

    @model_validator(mode="after")
    def _check_methods(self) -> Self:
        for method in (*self.methods, *self.changes):
            self._changed_for(method).check_method(method)
        return self

    def _changed_for(self, method: str) -> EstimatorSettings:
        return self.estimator.changed(**self.changes.get(method, {}))

    def estimator_for(self, problem: str, method: str) -> EstimatorSettings:
        settings = self._changed_for(method).for_method(method)
        if problem.startswith("simulated") and self.simulated.standardise_inputs is not None:
            return settings.changed(standardise_inputs=self.simulated.standardise_inputs)
        return settings
