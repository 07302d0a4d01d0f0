"""The per-run files that a scale consists of, and the settings of each."""

from collections.abc import Iterator
from itertools import product

from lapex.errors import LapexError
from lapex.planning import slices
from lapex.planning.runs import RunFile, name_seeds
from lapex.planning.selection import Selection
from lapex.registry import BASELINES, YARDSTICK
from lapex.settings.names import split_explorer
from lapex.settings.study import Study
from lapex.settings.survey import SURVEY

BENCHMARKS = ("laplace", "loops")


def run_files(scale: str, study: Study, selection: Selection) -> list[RunFile]:
    files = [file for file in _grid(scale, study, selection) if selection.keeps(file)]
    found = {name for file in files for name in (file.problem, file.method, file.utility)}
    for key in ("problems", "envs", "methods", "utilities"):
        for name in set(getattr(selection, key)) - found:
            raise LapexError(
                f"{key}={name} leaves nothing to run: at scale {scale}, no run has it together "
                "with the rest of the selection. The grid is set by regression.problems, "
                "regression.methods, survey.entries and environments.<name>.explorers."
            )
    return files


def _grid(scale: str, study: Study, selection: Selection) -> Iterator[RunFile]:
    regression = study.regression
    seeds = name_seeds(selection.seeds or regression.seeds)
    for problem, method, stage in product(
        regression.problems, regression.methods, ("predictions", "metrics")
    ):
        yield RunFile(scale, problem, method, seeds, stage)
    yardstick = study.compare.yardstick
    seeds = name_seeds(selection.seeds or range(yardstick.splits))
    for method, stage in product(yardstick.methods, ("predictions", "metrics")):
        yield RunFile(scale, YARDSTICK, method, seeds, stage)
    yield RunFile(scale, "simulated", "map", "seed_0", "curvature")
    yield from (RunFile(scale, "benchmark", name, "seed_0", "benchmark") for name in BENCHMARKS)

    seeds = name_seeds(selection.seeds or study.survey.seeds)
    yield from (RunFile(scale, SURVEY, entry, seeds, "survey") for entry in study.survey.entries)
    yield from (RunFile(scale, SURVEY, e, seeds, "experiment") for e in study.survey.experiments)

    for problem, environment in study.environments.items():
        explorers = list(environment.explorers)
        if "variance" in selection.utilities:  # the thesis defines it, but has no row for it
            methods = [m for m, _ in map(split_explorer, explorers) if m not in BASELINES]
            explorers += [f"{method}-variance" for method in methods]
        for explorer, seed in product(
            dict.fromkeys(explorers), selection.seeds or environment.seeds
        ):
            method, utility = split_explorer(explorer)
            stages = ["exploration"]
            if environment.tasks:
                stages += [f"evaluation_{step}" for step in environment.checkpoints]
            is_baseline = method in BASELINES or utility in slices.BASELINE_UTILITIES
            if environment.calibrate and not is_baseline:
                stages.append("calibration")
            yield from (RunFile(scale, problem, explorer, name_seeds([seed]), s) for s in stages)
        for method, seed in product(environment.tried, selection.seeds or environment.seeds):
            yield RunFile(scale, problem, method, name_seeds([seed]), "trial")


def settings_of(study: Study, file: RunFile) -> slices.Slice:
    if file.kind == "benchmark":
        return {"problem": "benchmark", "method": file.method, "utility": ""} | dict(
            study.benchmark.model_dump(mode="json")
        )
    slicer = {
        "exploration": slices.exploration,
        "evaluation": slices.evaluation,
        "calibration": slices.calibration,
        "trial": slices.trial,
        "survey": slices.survey,
        "experiment": slices.experiment,
    }.get(file.kind, slices.regression)
    return slicer(study, file.problem, file.explorer)
