"""The Snakefile's first and last steps: make the plan, say what it costs, and tidy up."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lapex import plugins
from lapex.durations import in_words
from lapex.errors import LapexError
from lapex.pipeline.call import text_keys
from lapex.pipeline.devices import unusable_gpu_notice, visible_gpus
from lapex.pipeline.gpu import preflight
from lapex.pipeline.plan import Plan
from lapex.pipeline.runs import REFERENCE
from lapex.pipeline.user_study import relative
from lapex.workflow.catalogue import STUDIES, make_plan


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


def _say(text: str) -> None:
    print(text, file=sys.stderr)


def start(workflow: Any, config: dict[str, Any]) -> Plan:
    """Validate the config and decide the scale. A mistake stops the run here."""
    slots = workflow.global_resources.get("gpu")
    is_main, slots = workflow.is_main_process, slots and slots.value
    devices = visible_gpus() if is_main and slots != 0 else 0
    # A cluster's login node may have no GPU, so there the thesis scale trusts that the nodes do.
    on_cluster = _is_on_cluster(workflow)
    on_nodes = on_cluster and slots != 0 and config.get("scale", "thesis") == "thesis"
    os.environ["MUJOCO_GL"] = "disable"  # nothing renders with OpenGL, so none need load
    # Otherwise torch hands some operations on a GPU to kernels that it has to compile first.
    os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
    given = _as_typed(workflow, config)
    with stopping_on_mistakes():
        plugins.load(paths := _plugin_paths(given.get("plugins")))
        plan = make_plan(Path(workflow.basedir), given, devices > 0 or on_nodes, is_main)
        user_study = plan.user_study
    if devices and slots is None and not on_cluster:
        workflow.register_resource("gpu", devices)
    # Jobs read these from the config. As params, a change to them would rerun every job.
    config.update(compute=plan.config.compute.model_dump(), scale=plan.scale, plugins=paths)
    if is_main:
        plan.hand_to_jobs()
        os.environ.pop(preflight.FOUND, None)
        if not {REFERENCE, "report_so_far", "update_reference"} & set(sys.argv):
            wanted_a_gpu = slots != 0 and not (user_study or plan.has_gpu) and plan.scale != "smoke"
            if wanted_a_gpu and (notice := unusable_gpu_notice()):
                _say(notice)
            _say(f"{(user_study or plan).announcement()}\n")
    return plan


def repeating_command(workflow: Any, plan: Plan, target: str) -> str:
    """The command that repeats a user's study."""
    settings = workflow.config_settings
    words = [target, "--cores", "all"]
    if settings.configfiles:
        words += ["--configfile", *map(relative, settings.configfiles)]
    if settings.config_args:
        words += ["--config", *settings.config_args]
    return f"{plan.command} {shlex.join(words)}"


def begin(workflow: Any, plan: Plan) -> None:
    """Runs before the first job, and not in a dry run."""
    if plan.user_study:
        plan.user_study.claim()
    jobs = list(workflow.dag.needrun_jobs())
    gpu_jobs = sum(bool(job.resources.get("gpu")) for job in jobs)
    if gpu_jobs and not _is_on_cluster(workflow):
        at_once = min(gpu_jobs, workflow.global_resources["gpu"].value, workflow.cores)
        with stopping_on_mistakes():
            preflight.usable_compute(plan.config.compute, plan.scale, _say, at_once)
    if seconds := sum(job.resources.get("expected_s", 0) for job in jobs):
        _say(f"This call has about {in_words(seconds)} to do, if one job ran at a time.")


def finish(workflow: Any, plan: Plan) -> None:
    """Delete the checkpoints of the finished jobs, and print the verdict of a user's study."""
    for job in workflow.dag.jobs:
        if stem := job.params.get("checkpoint"):
            Path(f"{stem}.finished.npz").unlink(missing_ok=True)
    if plan.user_study and (verdict := Path(plan.user_study.path("verdict.txt"))).exists():
        text = verdict.read_text(encoding="utf-8")
        _say(f"\n{text}The report is {plan.user_study.report}.\n")
