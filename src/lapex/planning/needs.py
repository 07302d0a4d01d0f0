"""Which per-run files each table and figure reads, so that its target runs only those."""

from collections.abc import Callable, Sequence

from lapex.planning.runs import RunFile
from lapex.registry import BASELINES, ENVIRONMENTS, THESIS_PROBLEMS, YARDSTICK
from lapex.settings.loading import SCALES
from lapex.settings.survey import SURVEY

Need = Callable[[Sequence[RunFile]], list[RunFile]]


def _files(problems: Sequence[str], *kinds: str) -> Need:
    return lambda files: [f for f in files if f.problem in problems and f.kind in kinds]


def _largest_scale(need: Need) -> Need:
    """The reference may hold several scales. A table lists them all, and a figure shows one."""

    def narrowed(files: Sequence[RunFile]) -> list[RunFile]:
        found = need(files)
        scale = min((file.scale for file in found), key=SCALES.index, default=None)
        return [file for file in found if file.scale == scale]

    return narrowed


def _one_explorer(need: Need, preferred: str, last_step: bool = False) -> Need:
    """The explorer that the thesis shows, or the nearest to it that is being run."""

    def distance(file: RunFile) -> tuple[bool, ...]:
        other_method = not preferred.startswith(f"{file.method}-")
        return file.explorer != preferred, other_method, file.method in BASELINES

    def narrowed(files: Sequence[RunFile]) -> list[RunFile]:
        found = _largest_scale(need)(files)
        found = [file for file in found if file.explorer == min(found, key=distance).explorer]
        return [f for f in found if not last_step or f.step == max(other.step for other in found)]

    return narrowed


def _experiment(name: str) -> Need:
    need = _files([SURVEY], "experiment")
    return _largest_scale(lambda files: [file for file in need(files) if file.method == name])


def everything(files: Sequence[RunFile]) -> list[RunFile]:
    return [file for file in files if file.kind != "benchmark"]


def nothing(files: Sequence[RunFile]) -> list[RunFile]:
    return []


SCORES: dict[str, Need] = {
    "regression": _files(THESIS_PROBLEMS, "metrics"),
    "mountain_car": _files(["mountain_car"], "exploration", "evaluation"),
    "ant_maze": _files(["ant_maze"], "exploration"),
    "half_cheetah": _files(
        ["half_cheetah"], "exploration", "evaluation", "task_error", "task_transitions"
    ),
    "calibration": _files(["half_cheetah"], "calibration"),
    "trials": _files(list(ENVIRONMENTS), "trial"),
    "yardstick": _files([YARDSTICK], "metrics"),
    "survey": _files([SURVEY], "survey"),
}
"""The aggregates, scores/<name>.csv."""

TABLES: dict[str, str | None] = {
    "table_3_1": "regression",
    "table_4_1": None,
    "table_4_2": "mountain_car",
    "table_4_3": "ant_maze",
    "table_4_4": "half_cheetah",
    "table_b_1": "calibration",
    "table_s_1": "yardstick",
    "table_s_2": "trials",
    "survey": "survey",
}
"""Each table's aggregate."""

SURVEY_FIGURES: dict[str, Need] = {
    **{f"figure_s_{number}": _largest_scale(SCORES["survey"]) for number in range(4, 11)},
    "figure_s_11": _experiment("diversity"),
    "figure_s_12": _experiment("ensemble_size"),
    "figure_s_13": _experiment("connectivity"),
    "figure_s_14": _experiment("sweeps"),
    "figure_s_15": _experiment("width"),
    "figure_s_16": _experiment("blends"),
}

FIGURES: dict[str, Need] = {
    "figure_3_1": nothing,
    "figure_3_2": _largest_scale(_files(["simulated"], "curvature")),
    "figure_3_4": _one_explorer(_files(["simulated"], "predictions"), "map"),
    "figure_3_5": _largest_scale(_files(["simulated"], "predictions")),
    "figure_3_6": _largest_scale(_files(["boston"], "predictions")),
    "figure_4_4": nothing,
    "figure_4_5": _one_explorer(_files(["mountain_car"], "exploration"), "laplace_last_mc-renyi"),
    "figure_4_6": _one_explorer(_files(["ant_maze"], "exploration"), "laplace_subnet_mc-renyi"),
    "figure_4_7": _one_explorer(
        _files(["half_cheetah"], "evaluation"), "laplace_subnet_mc-entropy", last_step=True
    ),
    "figure_4_8": _largest_scale(SCORES["half_cheetah"]),
    "figure_b_1": _largest_scale(_files(["simulated"], "predictions")),
    "figure_b_2": _largest_scale(_files(["boston"], "predictions")),
    "figure_b_3": _largest_scale(SCORES["calibration"]),
    "figure_s_1": _largest_scale(_files(THESIS_PROBLEMS, "predictions")),
    "figure_s_2": _largest_scale(SCORES["mountain_car"]),
    "figure_s_3": _largest_scale(SCORES["ant_maze"]),
    **SURVEY_FIGURES,
}
"""The thesis's figures, and supplementary ones."""

VIDEOS: dict[str, Need] = {
    "video_running": FIGURES["figure_4_7"],
    "video_flipping": FIGURES["figure_4_7"],
    "video_maze": FIGURES["figure_4_6"],
}

CLAIMS = ("regression", "ant_maze", "half_cheetah", "calibration")
"""The aggregates that the verdicts read."""

BENCHMARK = _largest_scale(_files(["benchmark"], "benchmark"))
