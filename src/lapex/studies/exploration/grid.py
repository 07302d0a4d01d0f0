"""The per-run files of chapter 4: which explorers, seeds and checkpoints are run."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from lapex.pipeline.call import Call
from lapex.pipeline.runs import RunFile, name_seeds
from lapex.pipeline.selection import Selection, is_plugin
from lapex.studies.exploration.settings import EnvironmentSettings, variants
from lapex.support.errors import LapexError
from lapex.support.registry import BASELINES, PLANNED
from lapex.support.setting_types import split_explorer

THESIS_UTILITIES = ("renyi", "entropy")
BASELINE_UTILITIES = ("trajectory_variance", "renyi_reactive", "prediction_error_reactive")


def files(call: Call, selection: Selection, for_reference: bool = False) -> Iterator[RunFile]:
    for problem, environment in call.config.environments.items():
        yield from _files(call.scale, problem, environment, selection, for_reference)
    for name, variant in variants(call.config).items():
        for seed, explorer in product(selection.seeds or variant.seeds, variant.explorers):
            yield RunFile(call.scale, name, explorer, name_seeds([seed]), "variant")


def _files(
    scale: str,
    problem: str,
    environment: EnvironmentSettings,
    selection: Selection,
    for_reference: bool,
) -> Iterator[RunFile]:
    explorers, reference = list(environment.explorers), environment.reference
    if "variance" in selection.utilities:  # defined in the thesis, but not in its tables
        pairs = map(split_explorer, explorers)
        methods = [m for m, utility in pairs if m not in BASELINES and utility != PLANNED]
        explorers += [f"{method}-variance" for method in methods]
    explorers += _plugin_explorers(environment, selection)
    seeds: Sequence[int] = selection.seeds or environment.seeds
    evaluated = seeds
    if for_reference:
        seeds, evaluated = range(reference.seeds), range(reference.evaluated_seeds)

    for explorer in dict.fromkeys(explorers):
        is_headline = for_reference and explorer in reference.headline_explorers
        headline = range(reference.headline_seeds if is_headline else 0)
        for seed in dict.fromkeys([*seeds, *headline]):
            stages = ["exploration"]
            if environment.measures_task_error:
                stages.append("task_error")
            steps = _evaluated_steps(environment, explorer)
            stages += [f"evaluation_{s}" for s in steps if seed in evaluated]
            if steps and seed in headline and seed not in evaluated:
                stages.append(f"evaluation_{max(steps)}")
            if _is_calibrated(environment, explorer):
                stages.append("calibration")
            yield from (RunFile(scale, problem, explorer, name_seeds([seed]), s) for s in stages)
    for method, seed in product(environment.tried, evaluated):
        yield RunFile(scale, problem, method, name_seeds([seed]), "trial")
    retests = environment.retests
    for explorer, seed in product(retests.explorers, selection.seeds or retests.seeds):
        for repeat in range(1, retests.repeats + 1):
            yield RunFile(scale, problem, explorer, name_seeds([seed]), f"retest_{repeat}")


def _plugin_explorers(environment: EnvironmentSettings, selection: Selection) -> Iterator[str]:
    """The valid pairs of a selected method and utility, of which at least one is a plug-in."""
    methods, utilities = selection.methods or ["ensemble"], selection.utilities or THESIS_UTILITIES
    for method, utility in product(methods, utilities):
        if is_plugin(method, utility):
            with suppress(LapexError):
                environment.exploration.check_explorer(method, utility)
                yield f"{method}-{utility}"


def _evaluated_steps(environment: EnvironmentSettings, explorer: str) -> Sequence[int]:
    if not environment.tasks:
        return ()
    has_curve = environment.early_returns is None or explorer in environment.early_returns
    return environment.checkpoints if has_curve else [max(environment.checkpoints)]


def _is_calibrated(environment: EnvironmentSettings, explorer: str) -> bool:
    method, utility = split_explorer(explorer)
    is_baseline = method in BASELINES or utility in BASELINE_UTILITIES
    return environment.calibrate and not is_baseline
