"""Chapter 4's sections of the config. workflow/config/thesis.yaml explains each setting."""

from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any, Literal, Protocol, Self

from pydantic import AfterValidator, Field, model_validator

from lapex.rl import settings as algorithms
from lapex.support.errors import LapexError, unknown
from lapex.support.registry import ACTION_NOISE, ENVIRONMENTS
from lapex.support.setting_types import Distinct, Method, Seeds, named_in, split_explorer
from lapex.support.settings import Count, Settings

ABLATION, ABLATION_START = "ablation_", "ablation_start"
"""The prefix of the names of the ablation's variants, and the name of the one without a change."""
THESIS_SETTINGS = "thesis_settings"


class CalibrationSettings(Settings):
    """Settings of Table B.1. It uses the explorer's model and the evaluator's policy settings."""

    transitions: Literal["own_policy", "task_planner"] = "own_policy"
    episodes: Count
    max_steps: Count | None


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


class RetestSettings(Settings):
    """Settings of Table S.10, for which the evaluator scores the same buffers several times."""

    explorers: Distinct[str] = ()
    seeds: Seeds = (100,)
    repeats: Annotated[int, Field(ge=2)] = 2


class EnvironmentSettings(Settings):
    explorers: Distinct[str]
    seeds: Seeds
    tasks: Distinct[str]
    checkpoints: Annotated[Distinct[Annotated[int, Field(ge=2)]], Field(min_length=1)]
    early_returns: Distinct[str] | None = None
    evaluate_together: bool = False
    calibrate: bool
    simulator: algorithms.SimulatorSettings
    exploration: algorithms.ExplorationSettings
    evaluation: algorithms.EvaluationSettings
    calibration: CalibrationSettings
    task_transitions: algorithms.TaskTransitionSettings
    task_error: TaskErrorSettings
    trials: TrialSettings = TrialSettings()
    retests: RetestSettings = RetestSettings()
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
        if self.evaluate_together and self.early_returns is not None:
            raise ValueError("evaluate_together needs every checkpoint, so early_returns: null.")
        if self.evaluation.policy.warm_start:
            raise ValueError("evaluation.policy.warm_start would carry one task into the next.")
        named = *(self.early_returns or ()), *self.reference.headline_explorers, self.trials.buffer
        for explorer in (*self.explorers, *self.retests.explorers, *named):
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
        known = ENVIRONMENTS[name].tasks
        if others := [task for task in environment.tasks if task not in known]:
            raise unknown(f"task in environments.{name}.tasks:", others[0], known)
    return environments


Name = Annotated[str, named_in(ENVIRONMENTS)]
Environments = Annotated[dict[Name, EnvironmentSettings], AfterValidator(_check_tasks)]


class Variant(Settings):
    """Explorations at settings other than the scale's, which no evaluator scores."""

    environment: Name
    explorers: Distinct[str]
    seeds: Seeds
    simulator: algorithms.SimulatorSettings
    exploration: algorithms.ExplorationSettings

    @model_validator(mode="after")
    def _check_explorers(self) -> Self:
        for method, utility in map(split_explorer, self.explorers):
            if method not in ACTION_NOISE:
                self.exploration.check_explorer(method, utility)
        return self


class AblationSettings(Settings):
    """Settings of Table S.8. Each change holds the keys in which it differs from the start."""

    start: Variant
    changes: dict[str, dict[str, Any]]

    @cached_property
    def variants(self) -> dict[str, Variant]:
        found = {ABLATION_START: self.start}
        for name, change in self.changes.items():
            try:
                found[f"{ABLATION}{name}"] = self.start.changed(**change)
            except LapexError as error:
                raise ValueError(f"In changes.{name}: {error}") from None
        return found

    @model_validator(mode="after")
    def _check_changes(self) -> Self:
        for name, variant in self.variants.items():
            if missing := set(variant.explorers) - set(self.start.explorers):
                raise ValueError(f"{name} has {min(missing)}, which the start lacks.")
        return self


class Config(Protocol):
    """The part of the config that this study reads."""

    environments: dict[str, EnvironmentSettings]
    ablation: AblationSettings
    thesis_settings: Variant


def variants(config: Config) -> dict[str, Variant]:
    """Every variant, by the name of its folder of runs."""
    return config.ablation.variants | {THESIS_SETTINGS: config.thesis_settings}
