"""The part of the config that each stage's result depends on, which is called its slice."""

from typing import Any

from lapex.registry import TASK_PLANNER
from lapex.settings.exploration import EVALUATOR
from lapex.settings.names import split_explorer
from lapex.studies.exploration.settings import Config, variants

Slice = dict[str, Any]


def _identity(config: Config, problem: str, explorer: str) -> Slice:
    method, utility = split_explorer(explorer)
    simulator = config.environments[problem].simulator.model_dump()
    return {"problem": problem, "method": method, "utility": utility, "simulator": simulator}


def exploration(config: Config, problem: str, explorer: str) -> Slice:
    environment = config.environments[problem]
    settings, (method, utility) = environment.exploration, split_explorer(explorer)
    result = _identity(config, problem, explorer)
    if method == "sac":
        # SAC has no imagined steps. Their settings are fixed, so that changing them reruns nothing.
        unused = {"episodes": 1, "warmup_episodes": 0, "horizon": 1, "actors": 2, "real_updates": 0}
        unused |= {"updates_per_step": 1, "branch_share": 0, "clip_states": False}
        policy = settings.policy.model_dump(mode="json") | unused | {"standardise_rewards": False}
        policy["entropy_weight"] = environment.evaluation.policy.entropy_weight
        policy.pop("act_with_noise", None)  # SAC explores with noise, and is scored without
        policy.pop("imagined_only", None)
        return result | {"schedule": settings.schedule(), "policy": policy}
    return result | settings.used_by(method, utility)


def variant(config: Config, name: str, explorer: str) -> Slice:
    found, (method, utility) = variants(config)[name], split_explorer(explorer)
    identity: Slice = {"problem": found.environment, "method": method, "utility": utility}
    identity |= {"variant": name, "simulator": found.simulator.model_dump()}
    return identity | found.exploration.used_by(method, utility)


def _of_buffer(config: Config, problem: str, explorer: str) -> Slice:
    """The slice shared by all jobs that score a buffer. Model-free SAC has only its own task."""
    method, utility = split_explorer(explorer)
    return _identity(config, problem, explorer) | {
        "tasks": [utility] if method == "sac" else list(config.environments[problem].tasks),
        "exploration": exploration(config, problem, explorer),
    }


def evaluation(config: Config, problem: str, explorer: str) -> Slice:
    settings = config.environments[problem].evaluation
    model = settings.model.used_by(EVALUATOR)
    return _of_buffer(config, problem, explorer) | {
        "evaluator": EVALUATOR,
        "evaluation": settings.model_dump(mode="json") | {"model": model},
    }


def task_transitions(config: Config, problem: str, explorer: str = TASK_PLANNER) -> Slice:
    environment = config.environments[problem]
    return _identity(config, problem, explorer) | {
        "simulator": environment.simulator.model_dump() | {"observation_noise": 0.0},
        "planner": environment.task_transitions.model_dump(),
    }


def _on_test_set(config: Config, problem: str, explorer: str) -> Slice:
    return _of_buffer(config, problem, explorer) | {
        "task_transitions": task_transitions(config, problem)
    }


def task_error(config: Config, problem: str, explorer: str) -> Slice:
    environment = config.environments[problem]
    return _on_test_set(config, problem, explorer) | {
        "checkpoints": sorted(environment.checkpoints),
        "model": environment.task_error.model.used_by("map"),
    }


def calibration(config: Config, problem: str, explorer: str) -> Slice:
    environment, (method, _) = config.environments[problem], split_explorer(explorer)
    budget = {"max_steps": environment.calibration.max_steps, "warm_start": False}
    model = environment.exploration.model.used_by(method) | budget
    if environment.calibrates_on_test_set:
        return _on_test_set(config, problem, explorer) | {"model": model}
    policy = environment.evaluation.policy.model_dump(mode="json")
    policy["episodes"] = environment.calibration.policy_episodes or policy["episodes"]
    return evaluation(config, problem, explorer) | {
        "evaluator": method,
        "evaluation": {
            "policies": 1,
            "episodes": environment.calibration.episodes,
            "share_model": True,
            "model": model,
            "policy": policy,
        },
    }


def trial(config: Config, problem: str, method: str) -> Slice:
    """The evaluator's network and budget, with the explorer's members, samples and subnetwork."""
    environment = config.environments[problem]
    sizes = environment.exploration.model.model_dump(include={"members", "samples", "subnet_size"})
    model = environment.evaluation.model.model_copy(update=sizes).used_by(method)
    common = evaluation(config, problem, environment.trials.buffer)
    changes = {
        "tasks": list(environment.tasks),
        "evaluator": method,
        "evaluation": common["evaluation"] | {"model": model, "share_model": True},
    }
    return common | _identity(config, problem, method) | changes
