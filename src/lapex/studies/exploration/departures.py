"""Puts into words the settings in which a scale may depart from the thesis."""

from collections import defaultdict
from collections.abc import Sequence

from lapex.rl.settings import DynamicsSettings, PolicySettings
from lapex.studies.exploration.settings import Config, EnvironmentSettings
from lapex.support.registry import ENVIRONMENTS

SUBNETWORKS = {
    "magnitude": "The {:,} largest weights",
    "random": "{:,} weights, drawn at random",
    "variance": "The {:,} weights of largest variance",
}
TEST_MOVEMENTS = {
    "own_policy": "Those of a policy that is learned in the model",
    "task_planner": "Those of a planner that has the true simulator",
}


def _layers(widths: Sequence[int]) -> str:
    if len(set(widths)) == 1:
        return f"{len(widths)} layer{'s' * (len(widths) > 1)} of {widths[0]}"
    return f"Layers of {', '.join(map(str, widths))}"


def _length(model: DynamicsSettings) -> str:
    return f"up to {model.max_steps:,} steps" if model.max_steps else f"{model.epochs:,} epochs"


def _imagined(policy: PolicySettings) -> str:
    return f"{policy.episodes} episodes of {policy.horizon} steps"


def _start(policy: PolicySettings) -> str:
    if policy.branch_share:
        return f"{policy.branch_share:.0%} start in states that were visited earlier"
    return "All start in the current state"


def _exploration(settings: EnvironmentSettings) -> dict[str, str]:
    exploration = settings.exploration
    model, policy, widening = exploration.model, exploration.policy, exploration.utility.widening
    on_reset = ", and after each episode" if exploration.rebuild_on_reset else ""
    model_start = "Goes on from its last weights" if model.warm_start else "Starts afresh"
    policy_start = "kept from the last rebuild" if policy.warm_start else "new at each rebuild"
    rewards = "Standardised" if policy.standardise_rewards else "Raw"
    return {
        "The model": _layers(model.hidden),
        "Its training": f"{model_start}, for {_length(model)}",
        "Members of the ensemble": str(model.members),
        "The subnetwork": SUBNETWORKS[model.subnet_selection].format(model.subnet_size),
        "Rebuilds": f"Every {exploration.rebuild_every} steps{on_reset}",
        "The policy": f"{_layers(policy.hidden)}, {policy_start}",
        "What it imagines in a rebuild": _imagined(policy),
        "Its imagined episodes": _start(policy),
        "Its rewards": f"{rewards}, with an entropy weight of {policy.entropy_weight:g}",
        "Its real actions": "Drawn with noise" if policy.act_with_noise else "Its mean",
        "Variances in the Rényi utility": (
            "As predicted" if widening == 1 else f"Multiplied by {widening:g}"
        ),
    }


def _evaluation(settings: EnvironmentSettings) -> dict[str, str]:
    evaluation = settings.evaluation
    model = evaluation.model
    shared = "for all policies" if evaluation.share_model else "for each policy"
    return {
        "The evaluator's model": f"{model.members} networks with {_layers(model.hidden)}, {shared}",
        "What its policies imagine": _imagined(evaluation.policy),
        "Checkpoints": str(len(settings.checkpoints)),
    }


def _in_one_cell(environments_by_words: dict[str, list[str]]) -> str:
    """One line if the environments agree, and otherwise a line for each group that does."""
    if len(environments_by_words) == 1:
        return next(iter(environments_by_words))
    return "\n".join(
        f"{' and '.join(names)}: {words[0].lower()}{words[1:]}"
        for words, names in environments_by_words.items()
    )


def describe(config: Config) -> dict[str, str]:
    """The words for each subject, over all the environments."""
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, settings in config.environments.items():
        described = _exploration(settings)
        if settings.tasks:
            described |= _evaluation(settings)
        if settings.calibrate:
            described["Movements in Table B.1"] = TEST_MOVEMENTS[settings.calibration.transitions]
        for subject, words in described.items():
            found[subject][words].append(ENVIRONMENTS[name].label)
    return {subject: _in_one_cell(by_words) for subject, by_words in found.items()}
