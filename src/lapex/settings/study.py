"""The whole configuration of one scale."""

from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from lapex.errors import LapexError, unknown
from lapex.registry import ACTION_NOISE, ENVIRONMENTS
from lapex.settings.base import Count, Settings
from lapex.settings.compute import Compute
from lapex.settings.estimator import EstimatorSettings
from lapex.settings.exploration import (
    CalibrationSettings,
    EvaluationSettings,
    ExplorationSettings,
    ReferenceSettings,
    SimulatorSettings,
    TaskErrorSettings,
    TaskTransitionSettings,
    TrialSettings,
)
from lapex.settings.names import Distinct, Method, Problem, Seeds, named_in, split_explorer
from lapex.settings.own_study import CompareSettings, ExploreSettings
from lapex.settings.survey import SurveySettings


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
    early_returns: Distinct[str] | None = None
    calibrate: bool
    simulator: SimulatorSettings
    exploration: ExplorationSettings
    evaluation: EvaluationSettings
    calibration: CalibrationSettings
    task_transitions: TaskTransitionSettings
    task_error: TaskErrorSettings
    trials: TrialSettings = TrialSettings()
    reference: ReferenceSettings

    @model_validator(mode="after")
    def _check(self) -> Self:
        if max(self.checkpoints) != self.exploration.steps:
            raise ValueError(
                f"checkpoints ends at {max(self.checkpoints)}, and must end at exploration.steps "
                f"({self.exploration.steps})."
            )
        if self.calibrate and not self.tasks:
            raise ValueError("calibrate needs a task to solve, and tasks is empty.")
        if self.evaluation.policy.warm_start:
            raise ValueError("evaluation.policy.warm_start would carry one task into the next.")
        named = *(self.early_returns or ()), *self.reference.headline_explorers, self.trials.buffer
        for explorer in (*self.explorers, *named):
            self._check_explorer(*split_explorer(explorer))
        return self

    @property
    def measures_task_error(self) -> bool:
        return self.task_error.measured and bool(self.tasks)

    @property
    def calibrates_on_test_set(self) -> bool:
        return self.calibrate and self.calibration.transitions == "task_planner"

    @property
    def tried(self) -> list[str]:
        """Table S.2's methods that suit the evaluator's settings, if their buffer is explored."""
        found = []
        for method in self.trials.methods if self.trials.buffer in self.explorers else ():
            with suppress(LapexError):
                self.evaluation.model.check_method(method)
                found.append(method)
        return found

    def _check_explorer(self, method: str, utility: str) -> None:
        if method in ACTION_NOISE:
            if utility:
                raise LapexError(f"{method} takes no utility, and it has '{utility}'.")
        elif method == "sac":
            if utility not in self.tasks:
                raise unknown("task for sac", utility, self.tasks)
        else:
            self.exploration.check_explorer(method, utility)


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
    environments: dict[Annotated[str, named_in(ENVIRONMENTS)], EnvironmentStudy]
    survey: SurveySettings
    compare: CompareSettings
    explore: ExploreSettings
    compute: Compute
    benchmark: BenchmarkSettings

    @model_validator(mode="after")
    def _check_tasks(self) -> Self:
        for name, environment in self.environments.items():
            for task in set(environment.tasks) - set(ENVIRONMENTS[name].tasks):
                raise unknown(f"task in environments.{name}.tasks:", task, ENVIRONMENTS[name].tasks)
        return self
