"""Settings of chapter 4's algorithms. workflow/config/thesis.yaml explains each one."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from lapex.estimators.settings import EstimatorSettings
from lapex.support.errors import LapexError, unknown
from lapex.support.registry import BASELINES, METHODS, PLANNED, UTILITIES
from lapex.support.settings import Count, Fraction, Natural, NonNegative, Positive, Settings

EVALUATOR = "ensemble"
"""The method of the dynamics model with which every explorer's buffer is evaluated."""
TERMINATION_METHOD = "map"
"""The method of the classifier that learns where episodes end."""


class SimulatorSettings(Settings):
    episode_steps: Count
    observation_noise: NonNegative


class PolicySettings(Settings):
    """Settings of Algorithm 3 and of the SAC agent that it trains."""

    episodes: Count
    warmup_episodes: Natural
    horizon: Count
    actors: Annotated[int, Field(ge=2)]
    real_updates: Natural
    updates_per_step: Count
    hidden: tuple[Count, ...]
    batch_size: Annotated[int, Field(ge=2)]
    learning_rate: Positive
    discount: Annotated[float, Field(ge=0, lt=1)]
    target_rate: Fraction
    entropy_weight: NonNegative
    warm_start: bool
    branch_share: Annotated[float, Field(ge=0, le=1)]
    standardise_rewards: bool
    clip_states: bool
    act_with_noise: bool = False
    imagined_only: bool = False

    @property
    def imagined_steps(self) -> int:
        return self.episodes * self.horizon

    @property
    def updates(self) -> int:
        return self.real_updates + self.imagined_steps * self.updates_per_step


class SearchSettings(Settings):
    """Settings of the cross-entropy method, which searches for a sequence of actions."""

    horizon: Annotated[int, Field(ge=2)] = 12
    samples: Count = 64
    iterations: Count = 2
    elites: Annotated[int, Field(ge=2)] = 8
    kept: Count = 3
    spread: Positive = 1.0
    noise_exponent: NonNegative = 0.25

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if not self.kept <= self.elites < self.samples:
            raise ValueError("kept must be at most elites, and elites must be below samples.")
        return self


class PlannerSettings(SearchSettings):
    """Settings of the explorer that plans its actions to gain information."""

    value_weight: NonNegative = 0.0
    value_lag: Count = 30


class UtilitySettings(Settings):
    tempering: Fraction = 0.1
    widening: Positive = 1.0
    variance_floor: Positive = 1e-12
    shared_spread: bool = False

    def for_utility(self, utility: str) -> Self:
        """A copy for one utility's spec. What only other utilities read is back at its default."""
        return self.parse(self.model_dump(include=set(UTILITIES[utility].reads)))


class Schedule(Settings):
    steps: Count
    warmup_steps: Annotated[int, Field(ge=2)]
    rebuild_every: Count
    rebuild_on_reset: bool = True
    snapshot_every: Count

    @model_validator(mode="after")
    def _check_warmup(self) -> Self:
        if self.warmup_steps > self.steps:
            raise ValueError(f"warmup_steps ({self.warmup_steps}) exceeds steps ({self.steps}).")
        return self


class DynamicsSettings(EstimatorSettings):
    @model_validator(mode="after")
    def _check_dynamics(self) -> Self:
        if not self.log_variance_range or self.precision != "float32":
            raise ValueError("A dynamics model needs a log_variance_range, and float32 precision.")
        if self.classifies:
            raise ValueError("A dynamics model's task is regression.")
        if self.validation_folds or not self.batch_size:
            raise ValueError("A dynamics model needs a batch_size, and no validation_folds.")
        return self


class ExplorationSettings(Schedule):
    """Settings of Algorithm 1, the exploration loop."""

    model: DynamicsSettings
    policy: PolicySettings
    planner: PlannerSettings = PlannerSettings()
    utility: UtilitySettings
    baseline_entropy_weight: NonNegative
    learn_terminations: bool = False

    def schedule(self) -> Schedule:
        return Schedule.parse(self.model_dump(include=set(Schedule.model_fields)))

    def check_explorer(self, method: str, utility: str) -> None:
        """Raise an error unless the method and the utility make a valid model-based explorer."""
        if method not in METHODS:
            raise unknown("method", method, [*METHODS, *BASELINES])
        if UTILITIES[utility].members and not METHODS[method].members:
            raise LapexError(f"{utility} compares members, and {method} has only one.")
        if utility == PLANNED and method in ("map", "swa"):
            raise LapexError(f"{utility} seeks epistemic variance, and {method} has none.")
        self.model.check_method(method)


class EvaluationSettings(Settings):
    """Settings of Algorithm 2, which evaluates a buffer by learning task policies from it."""

    policies: Count
    episodes: Count
    share_model: bool
    side_by_side: bool = False
    model: DynamicsSettings
    policy: PolicySettings

    @model_validator(mode="after")
    def _check_shared_model(self) -> Self:
        if self.side_by_side and not self.share_model:
            raise ValueError("Policies that learn side_by_side need share_model: true.")
        return self


class TaskTransitionSettings(SearchSettings):
    """Settings of the planner that uses the true simulator to make the test set."""

    seed: Natural
    episodes: Count
    posture_weight: NonNegative = 0.0
