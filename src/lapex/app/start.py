"""The Snakefile's first and last steps: make the plan, say what it costs, and tidy up."""

import os
import shlex
import time
from collections.abc import Mapping, MutableMapping
from glob import escape
from pathlib import Path
from typing import Any

from lapex import plugins
from lapex.app import conda_environment, console, folders
from lapex.app.catalogue import CATALOGUE, make_plan
from lapex.app.console import say
from lapex.app.locks import register_call
from lapex.app.reruns import rerun_stale_outputs
from lapex.app.rules import stopping_on_mistakes
from lapex.app.snakemake_adapter import Adapter
from lapex.pipeline import job_logs
from lapex.pipeline.call import text_keys
from lapex.pipeline.console_mode import is_brief
from lapex.pipeline.devices import unusable_gpu_notice, visible_gpus
from lapex.pipeline.gpu import preflight
from lapex.pipeline.runs import FEWEST_RUNS
from lapex.pipeline.user_study import relative
from lapex.pipeline.yaml_files import read_yaml

LOCKED = (
    "lapex: Another call is making some of these files in this folder. Wait for it to end, or "
    "stop it. `report_so_far` shows what it has finished."
)
LOCKED_ON_CLUSTER = (
    "lapex: Another call has locked some of these files in this folder. If it was killed, let its "
    "jobs end, and then call once with --unlock."
)


def _as_typed(config: Mapping[str, Any], words: list[str]) -> Mapping[str, Any]:
    """Snakemake reads `target=007` as 7 and `target=a: b` as a mapping. Names stay as typed."""
    names = text_keys(CATALOGUE.user_targets)
    typed = dict(word.split("=", 1) for word in words)
    texts = {key: str(config[key]) for key in names if isinstance(config.get(key), int | float)}
    for key in typed.keys() & set(names):
        is_quoted = typed[key].strip("'\"") == config[key]
        texts[key] = config[key] if is_quoted else typed[key]
    return {**config, **texts}


def _plugin_paths(named: Any) -> list[str]:
    paths = named.strip("[]").split(",") if isinstance(named, str) else named or []
    return [str(Path(relative(str(path).strip())).absolute()) for path in paths]


class Invocation:
    """One call of Snakemake, from the reading of its config to its last message."""

    def __init__(self, workflow: Any, config: MutableMapping[str, Any]) -> None:
        """Validate the config and decide the scale. A mistake stops the call here."""
        self.snakemake = snakemake = Adapter(workflow)
        self.started = time.time()
        may_use_gpu = snakemake.gpu_slots != 0
        devices = visible_gpus() if snakemake.is_main and may_use_gpu else 0
        # A cluster's login node may have no GPU, so the thesis scale trusts that the nodes do.
        is_thesis = config.get("scale", "thesis") == "thesis"
        has_gpu = devices > 0 or (snakemake.is_on_cluster and may_use_gpu and is_thesis)
        os.environ["MUJOCO_GL"] = "disable"  # nothing renders with OpenGL, so none need load
        # Otherwise torch hands some operations on a GPU to kernels that it has to compile first.
        os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
        given = _as_typed(config, snakemake.config_words)
        with stopping_on_mistakes():
            folders.check_writable()
            for path in snakemake.config_files:
                read_yaml(path)
            plugins.load(paths := _plugin_paths(given.get("plugins")))
            self.plan = plan = make_plan(snakemake.checkout, given, has_gpu, snakemake.is_main)
            self.study = plan.user_study  # this reads and checks the user's input
        if devices and snakemake.gpu_slots is None and not snakemake.is_on_cluster:
            snakemake.set_gpu_slots(devices)
        # Jobs read these from the config. As params, a change to them would rerun every job.
        config.update(compute=plan.config.compute.model_dump(), scale=plan.scale, plugins=paths)
        if snakemake.is_main:
            plan.hand_to_jobs()
            os.environ.pop(preflight.FOUND, None)
            # A cluster's jobs outlive a killed call, and a second call would submit them again.
            register_call(remove_stale_locks=not snakemake.is_on_cluster)

    def complete_rules(self) -> None:
        """Add what holds for every rule. The Snakefile calls this once they are all defined."""
        snakemake = self.snakemake
        snakemake.use_conda_environment(conda_environment.PATH)
        snakemake.name_gpu_model_only_with_a_gpu()
        if not snakemake.is_main:
            return
        conda_environment.write(snakemake.checkout)
        rerun_stale_outputs(snakemake)
        snakemake.when_locked_say(LOCKED_ON_CLUSTER if snakemake.is_on_cluster else LOCKED)
        snakemake.when_planned(self._announce)
        if self.study:
            say(self.study.announcement())

    def _announce(self) -> None:
        plan, jobs = self.plan, self.snakemake.jobs_to_run()
        if not jobs:
            if is_brief():
                say("Everything is up to date.")
                self._show_results()
            return
        logs = (path for job in jobs for path in job.logs)
        if not self.study and any(path.startswith(f"results/{plan.scale}/") for path in logs):
            missed_a_gpu = self.snakemake.gpu_slots != 0 and not plan.has_gpu
            if missed_a_gpu and plan.scale != "smoke" and (notice := unusable_gpu_notice()):
                say(notice)
            say(console.scale_notice(plan))
        if 0 < (count := len((self.study or plan.selection).seeds)) < FEWEST_RUNS:
            say(f"There will be no verdict: that takes {FEWEST_RUNS} seeds or splits, not {count}.")
        on_cpu = [job.seconds for job in jobs if not job.uses_gpu]
        on_gpu = [job.seconds for job in jobs if job.uses_gpu]
        say(console.cost_notice(plan, on_cpu, on_gpu))

    def repeating_command(self, target: str) -> str:
        """The command that repeats a user's study."""
        prefix = ["./run"] if self.plan.is_in_checkout else []
        words = [*prefix, "lapex", target, *self.snakemake.config_words]
        if self.snakemake.config_files:
            words += ["--configfile", *map(relative, self.snakemake.config_files)]
        return shlex.join(words)

    def begin(self) -> None:
        """Runs before the first job, and not in a dry run."""
        snakemake, plan = self.snakemake, self.plan
        if self.study:
            self.study.claim()
        gpu_jobs = sum(job.uses_gpu for job in snakemake.jobs_to_run())
        if gpu_jobs and not snakemake.is_on_cluster:
            at_once = min(gpu_jobs, snakemake.gpu_slots or 1, snakemake.cores)
            with stopping_on_mistakes():
                preflight.usable_compute(plan.config.compute, plan.scale, say, at_once)

    def finish(self) -> None:
        """Delete the checkpoints of the finished jobs, and print the results of a user's study."""
        for stem in (Path(job.checkpoint) for job in self.snakemake.jobs() if job.checkpoint):
            for path in stem.parent.glob(f"{escape(stem.name)}.*finished.npz"):
                path.unlink(missing_ok=True)
        self._show_results()

    def explain_failures(self) -> None:
        """Name the jobs that ended without a word. Any other has already said what went wrong."""
        for job in self.snakemake.jobs_to_run():
            for log in map(Path, job.logs):
                is_of_this_call = log.exists() and log.stat().st_mtime >= self.started
                if is_of_this_call and (end := job_logs.unexplained_end(log)):
                    say(f"lapex: A job of {job.rule} {end}")

    def _show_results(self) -> None:
        outputs = {path for job in self.snakemake.jobs() for path in job.outputs}
        if self.study and self.study.report in outputs:
            console.show_results(self.study, outputs)
