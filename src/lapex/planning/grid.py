"""The per-run files that a scale consists of, and the settings of each."""

from collections.abc import Iterator, Sequence
from itertools import product

from lapex.errors import LapexError
from lapex.planning import slices
from lapex.planning.runs import RunFile, name_seeds
from lapex.planning.selection import Selection
from lapex.registry import BASELINES, PLANNED, TASK_PLANNER, YARDSTICK
from lapex.settings.names import split_explorer
from lapex.settings.study import EnvironmentStudy, Study
from lapex.settings.survey import SURVEY

BENCHMARKS = ("laplace", "loops")


def run_files(
    scale: str, study: Study, selection: Selection, for_reference: bool = False
) -> list[RunFile]:
    """The files of a call, or with `for_reference` those of the larger committed study."""
    grid = [*_other_files(scale, study, selection)]
    for problem in study.environments:
        grid += _exploration_files(scale, study, problem, selection, for_reference)
    files = [file for file in grid if selection.keeps(file)]
    files += dict.fromkeys(path for file in files for path in test_set_of(study, file))
    found = {name for file in files for name in (file.problem, file.method, file.utility)}
    for key in ("problems", "envs", "methods", "utilities"):
        for name in set(getattr(selection, key)) - found:
            raise LapexError(
                f"{key}={name} leaves nothing to run: at scale {scale}, no run has it together "
                "with the rest of the selection. The grid is set by regression.problems, "
                "regression.methods, survey.entries and environments.<name>.explorers."
            )
    return files


def _other_files(scale: str, study: Study, selection: Selection) -> Iterator[RunFile]:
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


def _exploration_files(
    scale: str, study: Study, problem: str, selection: Selection, for_reference: bool
) -> Iterator[RunFile]:
    environment = study.environments[problem]
    explorers, reference = list(environment.explorers), environment.reference
    if "variance" in selection.utilities:  # the thesis defines it, but has no row for it
        pairs = map(split_explorer, explorers)
        methods = [m for m, utility in pairs if m not in BASELINES and utility != PLANNED]
        explorers += [f"{method}-variance" for method in methods]
    seeds: Sequence[int] = selection.seeds or environment.seeds
    evaluated = seeds
    if for_reference:
        seeds, evaluated = range(reference.seeds), range(reference.evaluated_seeds)

    for explorer in dict.fromkeys(explorers):
        is_headline = for_reference and explorer in reference.headline_explorers
        headline = range(reference.headline_seeds if is_headline else 0)
        for seed in dict.fromkeys([*seeds, *headline]):
            stages = ["exploration", *["task_error"] * environment.measures_task_error]
            steps = _evaluated_steps(environment, explorer)
            stages += [f"evaluation_{s}" for s in steps if seed in evaluated]
            if steps and seed in headline and seed not in evaluated:
                stages.append(f"evaluation_{max(steps)}")
            if seed in seeds and _is_calibrated(environment, explorer):
                stages.append("calibration")
            yield from (RunFile(scale, problem, explorer, name_seeds([seed]), s) for s in stages)
    for method, seed in product(environment.tried, evaluated):
        yield RunFile(scale, problem, method, name_seeds([seed]), "trial")


def _evaluated_steps(environment: EnvironmentStudy, explorer: str) -> Sequence[int]:
    if not environment.tasks:
        return ()
    has_curve = environment.early_returns is None or explorer in environment.early_returns
    return environment.checkpoints if has_curve else [max(environment.checkpoints)]


def _is_calibrated(environment: EnvironmentStudy, explorer: str) -> bool:
    method, utility = split_explorer(explorer)
    is_baseline = method in BASELINES or utility in slices.BASELINE_UTILITIES
    return environment.calibrate and not is_baseline


def test_set_of(study: Study, file: RunFile) -> list[RunFile]:
    """The file of task transitions that a job reads, in a list that is empty if it reads none."""
    environment = study.environments.get(file.problem)
    if environment and (
        file.kind == "task_error"
        or (file.kind == "calibration" and environment.calibrates_on_test_set)
    ):
        seeds = name_seeds([environment.task_transitions.seed])
        return [RunFile(file.scale, file.problem, TASK_PLANNER, seeds, "task_transitions")]
    return []


def settings_of(study: Study, file: RunFile) -> slices.Slice:
    if file.kind == "benchmark":
        return {"problem": "benchmark", "method": file.method, "utility": ""} | dict(
            study.benchmark.model_dump(mode="json")
        )
    slicer = {
        "exploration": slices.exploration,
        "evaluation": slices.evaluation,
        "calibration": slices.calibration,
        "task_transitions": slices.task_transitions,
        "task_error": slices.task_error,
        "trial": slices.trial,
        "survey": slices.survey,
        "experiment": slices.experiment,
    }.get(file.kind, slices.regression)
    return slicer(study, file.problem, file.explorer)
