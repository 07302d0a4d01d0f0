"""Picks each of chapter 4's specs from the config. `lapex.rl.specs` has their classes."""

from lapex.rl.settings import EVALUATOR, DynamicsSettings, EvaluationSettings
from lapex.rl.specs import (
    BufferSpec,
    EnvironmentSpec,
    EvaluationSpec,
    ExplorationSpec,
    HeldOutSpec,
    ModelFreeSpec,
    TaskErrorSpec,
    TaskTransitionSpec,
    exploration_spec,
)
from lapex.studies.exploration.settings import Config, variants
from lapex.support.registry import TASK_PLANNER
from lapex.support.setting_types import split_explorer

UNREAD_BY_SAC = {
    "episodes": 1,
    "warmup_episodes": 0,
    "horizon": 1,
    "actors": 2,
    "real_updates": 0,
    "updates_per_step": 1,
    "branch_share": 0,
    "clip_states": False,
    "standardise_rewards": False,
    "act_with_noise": False,
    "imagined_only": False,
}
"""Model-free SAC imagines nothing. These are fixed, so that changing them doesn't rerun it."""


def exploration(config: Config, problem: str, explorer: str) -> ExplorationSpec:
    environment, (method, option) = config.environments[problem], split_explorer(explorer)
    place = EnvironmentSpec(problem=problem, method=method, simulator=environment.simulator)
    settings = environment.exploration
    if method != "sac":
        return exploration_spec(place, option, settings)
    entropy_weight = environment.evaluation.policy.entropy_weight
    policy = settings.policy.changed(**UNREAD_BY_SAC, entropy_weight=entropy_weight)
    return ModelFreeSpec(**dict(place), schedule=settings.schedule(), utility=option, policy=policy)


def variant(config: Config, name: str, explorer: str) -> ExplorationSpec:
    found, (method, utility) = variants(config)[name], split_explorer(explorer)
    place = EnvironmentSpec(problem=found.environment, method=method, simulator=found.simulator)
    return exploration_spec(place, utility, found.exploration).changed(variant=name)


def _of_buffer(config: Config, problem: str, explorer: str) -> BufferSpec:
    """What all the jobs that score a buffer share. Model-free SAC has only its own task."""
    environment, (method, option) = config.environments[problem], split_explorer(explorer)
    return BufferSpec(
        problem=problem,
        method=method,
        utility=option,
        simulator=environment.simulator,
        tasks=(option,) if method == "sac" else environment.tasks,
        exploration=exploration(config, problem, explorer),
    )


def evaluation(config: Config, problem: str, explorer: str) -> EvaluationSpec:
    settings = config.environments[problem].evaluation
    settings = settings.model_copy(update={"model": settings.model.for_method(EVALUATOR)})
    buffer = _of_buffer(config, problem, explorer)
    return EvaluationSpec(**dict(buffer), evaluator=EVALUATOR, evaluation=settings)


def task_transitions(config: Config, problem: str) -> TaskTransitionSpec:
    environment = config.environments[problem]
    return TaskTransitionSpec(
        problem=problem,
        method=TASK_PLANNER,
        simulator=environment.simulator.changed(observation_noise=0),
        planner=environment.task_transitions,
    )


def _on_test_set(
    config: Config, problem: str, explorer: str, model: DynamicsSettings
) -> HeldOutSpec:
    buffer, test_set = _of_buffer(config, problem, explorer), task_transitions(config, problem)
    return HeldOutSpec(**dict(buffer), task_transitions=test_set, model=model)


def task_error(config: Config, problem: str, explorer: str) -> TaskErrorSpec:
    environment = config.environments[problem]
    spec = _on_test_set(config, problem, explorer, environment.task_error.model.for_method("map"))
    return TaskErrorSpec(**dict(spec), checkpoints=tuple(sorted(environment.checkpoints)))


def calibration(config: Config, problem: str, explorer: str) -> HeldOutSpec | EvaluationSpec:
    environment, (method, _) = config.environments[problem], split_explorer(explorer)
    model = environment.exploration.model.for_method(method)
    model = model.changed(max_steps=environment.calibration.max_steps, warm_start=False)
    if environment.calibrates_on_test_set:
        return _on_test_set(config, problem, explorer, model)
    settings = EvaluationSettings(
        policies=1,
        episodes=environment.calibration.episodes,
        share_model=True,
        model=model,
        policy=environment.evaluation.policy,
    )
    buffer = _of_buffer(config, problem, explorer)
    return EvaluationSpec(**dict(buffer), evaluator=method, evaluation=settings)


def trial(config: Config, problem: str, method: str) -> EvaluationSpec:
    """The evaluator's network and budget, with the explorer's members, samples and subnetwork."""
    environment = config.environments[problem]
    sizes = environment.exploration.model.model_dump(include={"members", "samples", "subnet_size"})
    model = environment.evaluation.model.changed(**sizes).for_method(method)
    return EvaluationSpec(
        problem=problem,
        method=method,
        utility="",
        simulator=environment.simulator,
        tasks=environment.tasks,
        exploration=exploration(config, problem, environment.trials.buffer),
        evaluator=method,
        evaluation=environment.evaluation.model_copy(update={"model": model, "share_model": True}),
    )
