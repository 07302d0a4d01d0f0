"""The whole configuration of one scale."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, model_validator

from lapex.errors import LapexError, unknown
from lapex.registry import BASELINES, ENVIRONMENTS, METHODS, PROBLEMS, UTILITIES, Registry
from lapex.settings.base import Count, Natural, Settings
from lapex.settings.compute import Compute
from lapex.settings.estimator import EstimatorSettings
from lapex.settings.exploration import (
    CalibrationSettings,
    EvaluationSettings,
    ExplorationSettings,
    SimulatorSettings,
)

T = TypeVar("T")


def _named_in(registry: Registry) -> AfterValidator:
    return AfterValidator(lambda name: registry[name] and name)


def _distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    if repeated := [value for value in values if values.count(value) > 1]:
        raise ValueError(f"{repeated[0]} is listed twice.")
    return values


Distinct = Annotated[tuple[T, ...], AfterValidator(_distinct)]
Seeds = Annotated[Distinct[Natural], Field(min_length=1)]
Method = Annotated[str, _named_in(METHODS)]
Problem = Annotated[str, _named_in(PROBLEMS)]


def split_explorer(explorer: str) -> tuple[str, str]:
    """`ensemble-renyi` → its method and utility. Model-free SAC has a task for a utility."""
    method, _, utility = explorer.partition("-")
    return method, utility


class Departure(Settings):
    """Where one problem is treated differently from the others."""

    standardise_inputs: bool | None = None
    epochs: dict[Method, Count] = Field(default_factory=dict)


class RegressionStudy(Settings):
    problems: Distinct[Problem]
    methods: Distinct[Method]
    seeds: Seeds
    estimator: EstimatorSettings
    simulated: Departure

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


class EnvironmentStudy(Settings):
    explorers: Distinct[str]
    seeds: Seeds
    tasks: Distinct[str]
    checkpoints: Annotated[Distinct[Annotated[int, Field(ge=2)]], Field(min_length=1)]
    calibrate: bool
    simulator: SimulatorSettings
    exploration: ExplorationSettings
    evaluation: EvaluationSettings
    calibration: CalibrationSettings

    @model_validator(mode="after")
    def _check(self) -> Self:
        if max(self.checkpoints) > self.exploration.steps:
            raise ValueError(
                f"checkpoints has {max(self.checkpoints)}, past exploration.steps "
                f"({self.exploration.steps})."
            )
        if self.calibrate and not self.tasks:
            raise ValueError("calibrate needs a task to solve, and tasks is empty.")
        if self.evaluation.policy.warm_start:
            raise ValueError("evaluation.policy.warm_start would carry one task into the next.")
        for explorer in self.explorers:
            self._check_explorer(*split_explorer(explorer))
        return self

    def _check_explorer(self, method: str, utility: str) -> None:
        if method == "random":
            if utility:
                raise LapexError(f"random takes no utility, and it has '{utility}'.")
        elif method == "sac":
            if utility not in self.tasks:
                raise unknown("task for sac", utility, self.tasks)
        elif method not in METHODS:
            raise unknown("method", method, [*METHODS, *BASELINES])
        elif UTILITIES[utility].members and not METHODS[method].members:
            raise LapexError(f"{utility} compares members, and {method} has only one.")
        else:
            self.exploration.model.check_method(method)


class BenchmarkSettings(Settings):
    repeats: Count
    width: Count
    members: Annotated[int, Field(ge=2)]
    subnet_size: Count
    rows: Count
    training_steps: Count
    scaling_rows: tuple[Count, Count]
    policy_scale: Literal["thesis", "smoke"]


class Study(Settings):
    regression: RegressionStudy
    environments: dict[Annotated[str, _named_in(ENVIRONMENTS)], EnvironmentStudy]
    compute: Compute
    benchmark: BenchmarkSettings

    @model_validator(mode="after")
    def _check_tasks(self) -> Self:
        for name, environment in self.environments.items():
            for task in set(environment.tasks) - set(ENVIRONMENTS[name].tasks):
                raise unknown(f"task in environments.{name}.tasks:", task, ENVIRONMENTS[name].tasks)
        return self
