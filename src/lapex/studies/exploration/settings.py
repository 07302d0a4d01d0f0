"""The config's `environments` section. workflow/config/thesis.yaml explains each setting."""

from contextlib import suppress
from typing import Annotated, Literal, Protocol, Self

from pydantic import AfterValidator, Field, model_validator

from lapex.errors import LapexError, unknown
from lapex.registry import ACTION_NOISE, ENVIRONMENTS
from lapex.settings import exploration as algorithms
from lapex.settings.base import Count, Settings, optional
from lapex.settings.names import Distinct, Method, Seeds, named_in, split_explorer


class CalibrationSettings(Settings):
    """Settings of Table B.1. It uses the explorer's model and the evaluator's policy settings."""

    transitions: Literal["own_policy", "task_planner"] = "own_policy"
    episodes: Count
    max_steps: Count | None
    policy_episodes: Count | None = optional(None)


class TaskErrorSettings(Settings):
    """Settings of the task error: the error on the tasks of a small model trained on a buffer."""

    measured: bool
    model: algorithms.DynamicsSettings

    @model_validator(mode="after")
    def _check_fresh(self) -> Self:
        if self.model.warm_start:
            raise ValueError("model.warm_start would carry one checkpoint into the next.")
        return self


class ReferenceSettings(Settings):
    """How many seeds, counted from 0, the committed results have. Other calls use `seeds`."""

    seeds: Count
    evaluated_seeds: Count
    headline_explorers: Distinct[str] = ()
    headline_seeds: Count = 1


class TrialSettings(Settings):
    """Settings of Table S.2, in which each method replaces the evaluator's model on one buffer."""

    buffer: str = "ensemble-renyi"
    methods: Distinct[Method] = ()


class EnvironmentSettings(Settings):
    explorers: Distinct[str]
    seeds: Seeds
    tasks: Distinct[str]
    checkpoints: Annotated[Distinct[Annotated[int, Field(ge=2)]], Field(min_length=1)]
    early_returns: Distinct[str] | None = None
    calibrate: bool
    simulator: algorithms.SimulatorSettings
    exploration: algorithms.ExplorationSettings
    evaluation: algorithms.EvaluationSettings
    calibration: CalibrationSettings
    task_transitions: algorithms.TaskTransitionSettings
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
        """Table S.2's methods that suit the evaluator's settings, or none without its buffer."""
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


def _check_tasks(environments: dict[str, EnvironmentSettings]) -> dict[str, EnvironmentSettings]:
    for name, environment in environments.items():
        for task in set(environment.tasks) - set(ENVIRONMENTS[name].tasks):
            raise unknown(f"task in environments.{name}.tasks:", task, ENVIRONMENTS[name].tasks)
    return environments


Name = Annotated[str, named_in(ENVIRONMENTS)]
Environments = Annotated[dict[Name, EnvironmentSettings], AfterValidator(_check_tasks)]


class Config(Protocol):
    """The part of the config that this study reads."""

    environments: dict[str, EnvironmentSettings]
