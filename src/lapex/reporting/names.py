"""The labels that readers see in place of the names in the CSV files, and their order."""

from collections.abc import Iterable

from lapex.registry import (
    BASELINES,
    ENVIRONMENTS,
    METHODS,
    PROBLEMS,
    SURVEY_BASELINES,
    TABLE_BASELINES,
    TASK_PLANNER,
    UTILITIES,
)

SCALE_NOTES = {
    "thesis": "Scale: thesis.",
    "laptop": "Scale: laptop (chapter 3 as in the thesis, chapter 4 with smaller networks).",
    "smoke": "Scale: smoke. These numbers mean nothing.",
}
SURVEY_LABELS = {"survey": "The survey", "digits": "Digits", "moons": "Two moons"}
SURVEY_LABELS |= {"tta": "test-time noise", "glm": "sampled logits", "probit": "uncentred probit"}
EXPERIMENT_LABELS = {
    "mlp": "MLP",
    "cnn": "CNN",
    "mixer": "MLP-Mixer",
    "transformer": "Vision transformer",
    "small": "small",
    "medium": "medium",
    "large": "large",
    "within_runs": "Within a run",
    "across_runs": "Across runs",
    "line": "Straight line",
    "chain": "Polygonal chain",
    "bezier": "Bézier curve",
    "softmax_entropy": "Softmax entropy",
    "feature_density": "Feature density",
    "auto_mpg": "Auto MPG",
    "constant_variance": "One constant variance",
}
CURVATURE_LABELS = {
    "full": "full curvature",
    "kronecker": "Kronecker curvature",
    "diagonal": "diagonal curvature",
}
ACTIVE_LEARNING_LABELS = {
    "active_learning": "Active learning",
    "all_problems": "All problems",
    "friedman_1": "Friedman 1",
    "friedman_3": "Friedman 3",
    "diabetes": "Diabetes",
    "hopper": "Hopper",
    "random_picks": "random picks",
    "top_variances": "top variances",
}
ABLATION_LABELS = {
    "ablation_start": "The start",
    "ablation_random_subnetwork": "A subnetwork of random weights",
    "ablation_large_subnetwork": "A larger subnetwork",
    "ablation_large_random_subnetwork": "A larger subnetwork of random weights",
    "ablation_fresh_networks": "Fresh networks, with MAX's initialisation",
    "ablation_more_members": "More members, with no widening",
    "ablation_frequent_rebuilds": "More frequent rebuilds",
    "ablation_raw_rewards": "Raw rewards, with the thesis's entropy weight",
    "ablation_current_state": "Rollouts from the current state only",
}
COMPARISON_LABELS = {
    "favourite_minus_max": "The thesis's favourite minus MAX",
    "renyi_minus_entropy": "Rényi minus entropy, over four models",
    "max_minus_reactive": "MAX minus its reactive form",
    "max_minus_prediction_error": "MAX minus reactive prediction error",
    "active_minus_random": "The active explorers minus random actions",
    "active_minus_correlated": "The active explorers minus correlated noise",
    "active_minus_sac": "The active explorers minus SAC's buffers",
    "active_minus_own_sac": "The active explorers minus SAC's own policies",
    "planner_minus_max": "Our planner minus MAX",
    "planner_minus_correlated": "Our planner minus correlated noise",
    "over_runs": "Over runs",
    "over_explorers": "Over explorers",
    "over_model_runs": "Over the runs of the explorers that have a model",
    "all_explorers": "The mean of the explorers",
}
OTHER_LABELS = SURVEY_LABELS | EXPERIMENT_LABELS | CURVATURE_LABELS | ACTIVE_LEARNING_LABELS
OTHER_LABELS |= ABLATION_LABELS | COMPARISON_LABELS
OTHER_LABELS |= {TASK_PLANNER: "Planner with the true simulator"}
OTHER_LABELS |= {"thesis_settings": "MountainCar at the thesis's settings"}


def label(name: str) -> str:
    baselines = BASELINES, TABLE_BASELINES, SURVEY_BASELINES
    registries = PROBLEMS, ENVIRONMENTS, METHODS, *baselines, UTILITIES
    found = (registry[name].label for registry in registries if name in registry)
    return next(found, OTHER_LABELS.get(name, name))


def explorer_label(method: str, utility: str) -> str:
    return label(method) + (f" · {label(utility)}" if utility else "")


def order(method: str, utility: str = "") -> tuple[int, int]:
    """The sort key of the thesis's tables: by utility, then by method, with the baselines last."""
    by_utility = list(UTILITIES).index(utility) if utility in UTILITIES else len(UTILITIES)
    methods = sorted(METHODS, key=lambda name: name.startswith("laplace") and "_mc" not in name)
    names = [*methods, *TABLE_BASELINES, *BASELINES, TASK_PLANNER, *SURVEY_BASELINES, *OTHER_LABELS]
    return by_utility, names.index(method) if method else -1


def option_order(option: str) -> int:
    """The place of a row among those of one method that differ in an option, such as the size."""
    options = [*EXPERIMENT_LABELS, *CURVATURE_LABELS]
    return options.index(option) if option in options else -1


def problem_order(problem: str) -> int:
    """The place of one of the ablation's changes. A user's own, and any other problem, is last."""
    changes = list(ABLATION_LABELS)
    return changes.index(problem) if problem in changes else len(changes)


def scale_note(scales: Iterable[str]) -> str:
    present = set(scales)
    return " ".join(note for scale, note in SCALE_NOTES.items() if scale in present)


def title_of(stem: str) -> str:
    """`table_b_1` → Table B.1"""
    kind, chapter, number = ("table_s_3" if stem == "survey" else stem).split("_")
    return f"{kind.title()} {chapter.upper()}.{number}"
