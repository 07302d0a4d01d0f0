"""The config's `regression` section. workflow/config/thesis.yaml explains each setting."""

from typing import Any, Self

from pydantic import Field, model_validator

from lapex.settings.base import Count, Settings
from lapex.settings.estimator import EstimatorSettings
from lapex.settings.names import Distinct, Method, Problem, Seeds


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

    def estimator_for(self, problem: str, method: str) -> dict[str, Any]:
        settings = self.estimator.used_by(method)
        if problem.startswith("simulated"):
            settings["epochs"] = self.simulated.epochs.get(method, settings["epochs"])
            if self.simulated.standardise_inputs is not None:
                settings["standardise_inputs"] = self.simulated.standardise_inputs
        return settings
