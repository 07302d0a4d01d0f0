"""The Snakefile's first and last steps: make the plan, say what it costs, and tidy up."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any

from lapex import plugins
from lapex.durations import in_words
from lapex.errors import LapexError, suggest
from lapex.pipeline.call import text_keys
from lapex.pipeline.console_mode import is_brief
from lapex.pipeline.devices import unusable_gpu_notice, visible_gpus
from lapex.pipeline.gpu import preflight
from lapex.pipeline.plan import Plan
from lapex.pipeline.runs import FEWEST_RUNS, REFERENCE
from lapex.pipeline.user_study import relative
from lapex.pipeline.yaml_files import read_yaml
from lapex.workflow.catalogue import STUDIES, make_plan
from lapex.workflow.console import BriefOutput, say, show_results
from lapex.workflow.locks import register_call


@contextmanager
def stopping_on_mistakes() -> Iterator[None]:
    """End Snakemake with the message alone. It would wrap an exception in a traceback."""
    try:
        yield
    except LapexError as error:
        sys.exit(f"lapex: {error}")


def _as_typed(workflow: Any, config: dict[str, Any]) -> dict[str, Any]:
    """Snakemake reads `target=007` as 7 and `target=a: b` as a mapping. Names stay as typed."""
    names = text_keys([study.user_target for study in STUDIES if study.user_target])
    typed = dict(entry.split("=", 1) for entry in workflow.config_settings.config_args)
    texts = {key: str(config[key]) for key in names if isinstance(config.get(key), int | float)}
    for key in typed.keys() & set(names):
        is_quoted = typed[key].strip("'\"") == config[key]
        texts[key] = config[key] if is_quoted else typed[key]
    return config | texts


def _plugin_paths(named: Any) -> list[str]:
    paths = named.strip("[]").split(",") if isinstance(named, str) else named or []
    return [str(Path(relative(str(path).strip())).absolute()) for path in paths]


def _is_on_cluster(workflow: Any) -> bool:
    return workflow.resource_settings.overwrite_resource_scopes.get("gpu") == "global"


def _gpu_slots(workflow: Any) -> int | None:
    slots = workflow.global_resources.get("gpu")
    return slots and slots.value


def start(workflow: Any, config: dict[str, Any]) -> Plan:
    """Validate the config and decide the scale. A mistake stops the run here."""
    is_main, slots = workflow.is_main_process, _gpu_slots(workflow)
    devices = visible_gpus() if is_main and slots != 0 else 0
    # A cluster's login node may have no GPU, so there the thesis scale trusts that the nodes do.
    on_cluster = _is_on_cluster(workflow)
    on_nodes = on_cluster and slots != 0 and config.get("scale", "thesis") == "thesis"
    os.environ["MUJOCO_GL"] = "disable"  # nothing renders with OpenGL, so none need load
    # Otherwise torch hands some operations on a GPU to kernels that it has to compile first.
    os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
    given = _as_typed(workflow, config)
    with stopping_on_mistakes():
        for path in workflow.config_settings.configfiles:
            read_yaml(path)
        plugins.load(paths := _plugin_paths(given.get("plugins")))
        plan = make_plan(Path(workflow.basedir), given, devices > 0 or on_nodes, is_main)
        _ = plan.user_study  # this reads and checks the user's input
    if devices and slots is None and not on_cluster:
        workflow.register_resource("gpu", devices)
    # Jobs read these from the config. As params, a change to them would rerun every job.
    config.update(compute=plan.config.compute.model_dump(), scale=plan.scale, plugins=paths)
    if is_main:
        plan.hand_to_jobs()
        os.environ.pop(preflight.FOUND, None)
        # A cluster's jobs outlive a killed call, and a second call would submit them again.
        register_call(remove_stale_locks=not on_cluster)
    return plan


def _check_targets(workflow: Any, plan: Plan) -> None:
    """Snakemake would take a misspelt target for a missing file.

    It doesn't tell the Snakefile its targets, so they are read from the start of the command line.
    """
    arguments = sys.argv[1:] if "snakemake" in sys.argv[0] else []
    rules = [rule.name for rule in workflow.rules if not rule.wildcard_names]
    usages = {t.name: t.usage for s in STUDIES if (t := s.user_target) and t != plan.user_target}
    for target in takewhile(lambda word: not word.startswith("-"), arguments):
        if target in usages:
            raise LapexError(usages[target])
        if target.isidentifier() and not (workflow.is_rule(target) or Path(target).exists()):
            advice = suggest(target, rules) or "`lapex --help` lists the targets."
            raise LapexError(f"Unknown target '{target}'. {advice}")


def announce(workflow: Any, plan: Plan) -> None:
    """Say what the call will do. This comes after the rules, so that the targets can be checked."""
    if not workflow.is_main_process:
        return
    with stopping_on_mistakes():
        _check_targets(workflow, plan)
    study = plan.user_study
    if is_brief():
        BriefOutput(lambda: show_results(workflow, study)).install()
    if {REFERENCE, "report_so_far", "update_reference"} & set(sys.argv):
        return
    wanted_a_gpu = _gpu_slots(workflow) != 0 and not (study or plan.has_gpu)
    if wanted_a_gpu and plan.scale != "smoke" and (notice := unusable_gpu_notice()):
        say(notice)
    say((study or plan).announcement())
    if 0 < (count := len((study or plan.selection).seeds)) < FEWEST_RUNS:
        say(f"There will be no verdict: that takes {FEWEST_RUNS} seeds or splits, not {count}.")


def repeating_command(workflow: Any, plan: Plan, target: str) -> str:
    """The command that repeats a user's study."""
    settings = workflow.config_settings
    words = [*["./run"] * plan.is_in_checkout, "lapex", target, *settings.config_args]
    if settings.configfiles:
        words += ["--configfile", *map(relative, settings.configfiles)]
    return shlex.join(words)


def begin(workflow: Any, plan: Plan) -> None:
    """Runs before the first job, and not in a dry run."""
    if plan.user_study:
        plan.user_study.claim()
    jobs = list(workflow.dag.needrun_jobs())
    gpu_jobs = sum(bool(job.resources.get("gpu")) for job in jobs)
    if gpu_jobs and not _is_on_cluster(workflow):
        at_once = min(gpu_jobs, workflow.global_resources["gpu"].value, workflow.cores)
        with stopping_on_mistakes():
            preflight.usable_compute(plan.config.compute, plan.scale, say, at_once)
    if seconds := sum(job.resources.get("expected_s", 0) for job in jobs):
        say(f"This call has about {in_words(seconds)} to do, if one job ran at a time.")


def finish(workflow: Any, plan: Plan) -> None:
    """Delete the checkpoints of the finished jobs, and print the results of a user's study."""
    for job in workflow.dag.jobs:
        if stem := job.params.get("checkpoint"):
            Path(f"{stem}.finished.npz").unlink(missing_ok=True)
    show_results(workflow, plan.user_study)
