"""Each job's slice of the settings: all that its result depends on, and nothing else.

A slice is the job's `params`, so Snakemake reruns the job exactly when its slice changes. It is
also stored in the job's output, where it tells runs that may be averaged from those that may not.
"""

from typing import Any

from lapex.registry import ACTION_NOISE, PLANNED, TASK_PLANNER, UTILITIES, YARDSTICK
from lapex.settings.exploration import ExplorationSettings
from lapex.settings.names import split_explorer
from lapex.settings.study import Study

Slice = dict[str, Any]

EVALUATOR = "ensemble"
BASELINE_UTILITIES = ("trajectory_variance", "renyi_reactive", "prediction_error_reactive")


def regression(study: Study, problem: str, method: str) -> Slice:
    estimator = study.regression.estimator_for(problem, method)
    if problem == YARDSTICK:
        estimator = study.compare.estimator.used_by(method)
    return {"problem": problem, "method": method, "utility": "", "estimator": estimator}


def survey(study: Study, problem: str, entry: str) -> Slice:
    """An option, such as mixup, stands where an explorer has its utility."""
    method, option = split_explorer(entry)
    own = {"digit_rows": study.survey.digit_rows, "candidates": study.survey.by_problem(entry)}
    return {"problem": problem, "method": method, "utility": option} | own


def experiment(study: Study, problem: str, name: str) -> Slice:
    estimator = study.survey.on("digits").model_dump(mode="json")
    own = {"digit_rows": study.survey.digit_rows, "estimator": estimator}
    return {"problem": problem, "method": name, "utility": ""} | own


def _identity(study: Study, problem: str, explorer: str) -> Slice:
    method, utility = split_explorer(explorer)
    simulator = study.environments[problem].simulator.model_dump()
    return {"problem": problem, "method": method, "utility": utility, "simulator": simulator}


def exploration(study: Study, problem: str, explorer: str) -> Slice:
    environment = study.environments[problem]
    settings, (method, utility) = environment.exploration, split_explorer(explorer)
    result = _identity(study, problem, explorer)
    if method == "sac":
        # It never imagines, so those settings are fixed, and changing them reruns nothing.
        unused = {"episodes": 1, "warmup_episodes": 0, "horizon": 1, "actors": 2, "real_updates": 0}
        unused |= {"updates_per_step": 1, "branch_share": 0, "clip_states": False}
        policy = settings.policy.model_dump(mode="json") | unused | {"standardise_rewards": False}
        policy["entropy_weight"] = environment.evaluation.policy.entropy_weight
        policy.pop("act_with_noise", None)  # it always explores with noise, and is scored without
        policy.pop("imagined_only", None)
        return result | {"schedule": settings.schedule(), "policy": policy}
    return result | of_explorer(settings, method, utility)


def of_explorer(settings: ExplorationSettings, method: str, utility: str) -> Slice:
    result = {"schedule": settings.schedule()}
    if method in ACTION_NOISE:
        return result
    if utility == PLANNED:
        planner = settings.planner.model_dump(mode="json")
        return result | {"model": settings.model.used_by(method), "planner": planner}
    policy = settings.policy.model_dump(mode="json")
    if utility.endswith("_reactive"):
        policy.pop("imagined_only", None)  # it never imagines
    if utility in ("trajectory_variance", "prediction_error_reactive"):
        policy["entropy_weight"] = settings.baseline_entropy_weight
    return result | {
        "model": settings.model.used_by(method),
        "policy": policy,
        "utility_settings": settings.utility.model_dump(include=set(UTILITIES[utility].reads)),
    }


def _of_buffer(study: Study, problem: str, explorer: str) -> Slice:
    """What every job that scores a buffer depends on. Model-free SAC is scored on its one task."""
    method, utility = split_explorer(explorer)
    return _identity(study, problem, explorer) | {
        "tasks": [utility] if method == "sac" else list(study.environments[problem].tasks),
        "exploration": exploration(study, problem, explorer),
    }


def evaluation(study: Study, problem: str, explorer: str) -> Slice:
    settings = study.environments[problem].evaluation
    model = settings.model.used_by(EVALUATOR)
    return _of_buffer(study, problem, explorer) | {
        "evaluator": EVALUATOR,
        "evaluation": settings.model_dump(mode="json") | {"model": model},
    }


def task_transitions(study: Study, problem: str, explorer: str = TASK_PLANNER) -> Slice:
    environment = study.environments[problem]
    return _identity(study, problem, explorer) | {
        "simulator": environment.simulator.model_dump() | {"observation_noise": 0.0},
        "planner": environment.task_transitions.model_dump(),
    }


def _on_test_set(study: Study, problem: str, explorer: str) -> Slice:
    return _of_buffer(study, problem, explorer) | {
        "task_transitions": task_transitions(study, problem)
    }


def task_error(study: Study, problem: str, explorer: str) -> Slice:
    environment = study.environments[problem]
    return _on_test_set(study, problem, explorer) | {
        "checkpoints": sorted(environment.checkpoints),
        "model": environment.task_error.model.used_by("map"),
    }


def calibration(study: Study, problem: str, explorer: str) -> Slice:
    environment, (method, _) = study.environments[problem], split_explorer(explorer)
    budget = {"max_steps": environment.calibration.max_steps, "warm_start": False}
    model = environment.exploration.model.used_by(method) | budget
    if environment.calibrates_on_test_set:
        return _on_test_set(study, problem, explorer) | {"model": model}
    policy = environment.evaluation.policy.model_dump(mode="json")
    policy["episodes"] = environment.calibration.policy_episodes or policy["episodes"]
    return evaluation(study, problem, explorer) | {
        "evaluator": method,
        "evaluation": {
            "policies": 1,
            "episodes": environment.calibration.episodes,
            "share_model": True,
            "model": model,
            "policy": policy,
        },
    }


def trial(study: Study, problem: str, method: str) -> Slice:
    """The evaluator's network and budget, with as many members and weights as an explorer has."""
    environment = study.environments[problem]
    sizes = environment.exploration.model.model_dump(include={"members", "samples", "subnet_size"})
    model = environment.evaluation.model.model_copy(update=sizes).used_by(method)
    common = evaluation(study, problem, environment.trials.buffer)
    return (
        common
        | _identity(study, problem, method)
        | {
            "tasks": list(environment.tasks),
            "evaluator": method,
            "evaluation": common["evaluation"] | {"model": model, "share_model": True},
        }
    )
