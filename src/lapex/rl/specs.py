"""The specs that chapter 4's algorithms take. `lapex.support.specs` says what a spec is."""

from typing import Any, Self

from pydantic import Field, TypeAdapter

from lapex.rl.settings import (
    DynamicsSettings,
    EvaluationSettings,
    ExplorationSettings,
    PlannerSettings,
    PolicySettings,
    Schedule,
    SimulatorSettings,
    TaskTransitionSettings,
    UtilitySettings,
)
from lapex.support.registry import ACTION_NOISE, PLANNED, Entry, explorer_entry
from lapex.support.specs import RunSpec, Stored

WITH_BASELINE_ENTROPY = ("trajectory_variance", "prediction_error_reactive")
"""The utilities whose policies have `baseline_entropy_weight`."""


class EnvironmentSpec(RunSpec):
    """The spec of any job in an environment. `problem` is the environment's name."""

    simulator: SimulatorSettings
    env_kwargs: dict[str, object] = Field(default_factory=dict)
    """For a user's environment, the keywords of `gymnasium.make`."""


class ExplorationSpec(EnvironmentSpec):
    """Algorithm 1 with random or correlated actions. Subclasses add what other explorers read."""

    schedule: Schedule
    variant: str = ""
    """The name of the variant, if the run has other settings than its scale."""

    @property
    def explorer(self) -> Entry:
        return explorer_entry(self.method, self.row()["utility"])

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        """Returns the subclass that has the stored fields."""
        return _ANY_EXPLORATION.validate_python(stored)


class ModelFreeSpec(ExplorationSpec):
    task: str = Field(alias="utility")
    policy: PolicySettings


class ModelBasedSpec(ExplorationSpec):
    utility: str
    model: DynamicsSettings
    learn_terminations: bool = False


class PlannerSpec(ModelBasedSpec):
    """An explorer that searches for its actions before each step."""

    planner: PlannerSettings


class PolicySpec(ModelBasedSpec):
    """An explorer that learns a policy for its utility, as the thesis's do."""

    policy: PolicySettings
    utility_settings: UtilitySettings


AnyExploration = PolicySpec | PlannerSpec | ModelFreeSpec | ExplorationSpec
_ANY_EXPLORATION: TypeAdapter[Any] = TypeAdapter(AnyExploration)


def exploration_spec(
    place: EnvironmentSpec, utility: str, settings: ExplorationSettings
) -> ExplorationSpec:
    """Pick from `settings` what the explorer with `place.method` and this utility reads."""
    plain = ExplorationSpec(**dict(place), schedule=settings.schedule())
    if place.method in ACTION_NOISE:
        return plain
    with_model = ModelBasedSpec(
        **dict(plain),
        utility=utility,
        model=settings.model.for_method(place.method),
        learn_terminations=settings.learn_terminations,
    )
    if utility == PLANNED:
        return PlannerSpec(**dict(with_model), planner=settings.planner)
    policy = settings.policy
    if utility.endswith("_reactive"):  # these have no imagined steps
        policy = policy.changed(imagined_only=False)
    if utility in WITH_BASELINE_ENTROPY:
        policy = policy.changed(entropy_weight=settings.baseline_entropy_weight)
    utility_settings = settings.utility.for_utility(utility)
    return PolicySpec(**dict(with_model), policy=policy, utility_settings=utility_settings)


class TaskTransitionSpec(EnvironmentSpec):
    """The planner that makes the test set in the true simulator."""

    planner: TaskTransitionSettings


class BufferSpec(EnvironmentSpec):
    """The spec of any job that scores the buffer of an exploration."""

    utility_or_task: str = Field(alias="utility")
    tasks: tuple[str, ...]
    exploration: AnyExploration

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        """Returns the subclass that has the stored fields."""
        return _ANY_SCORING.validate_python(stored)


class EvaluationSpec(BufferSpec):
    """Algorithm 2. `evaluator` is the method of the model in which the policies are learned."""

    evaluator: str
    evaluation: EvaluationSettings


class HeldOutSpec(BufferSpec):
    """A model that is trained on the buffer, and scored on the task planner's transitions."""

    task_transitions: TaskTransitionSpec
    model: DynamicsSettings


class TaskErrorSpec(HeldOutSpec):
    checkpoints: tuple[int, ...]


_ANY_SCORING: TypeAdapter[Any] = TypeAdapter(EvaluationSpec | TaskErrorSpec | HeldOutSpec)
