"""The one module that touches Snakemake's own objects.

What it uses has no public equivalent, so pyproject.toml caps Snakemake at the tested minor version.
tests/workflow/test_adapter.py has a test for each use.
"""

import logging
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.io import IOFile
from snakemake.settings.types import RerunTrigger
from snakemake_interface_logger_plugins.common import LogEvent

LOGGER = logging.getLogger("snakemake.logging")

Wildcards = Mapping[str, str]


class PlannedJob(NamedTuple):
    outputs: list[str]
    checkpoint: str | None
    """Only the jobs of a `Stage` have one."""


class JobToRun(NamedTuple):
    rule: str
    logs: list[str]
    uses_gpu: bool
    seconds: float


class Adapter:
    def __init__(self, workflow: Any) -> None:
        """`workflow` is the Snakefile's object of that name."""
        self._workflow = workflow
        self.checkout = Path(workflow.basedir)
        self.is_main: bool = workflow.is_main_process
        """False in a cluster's job, which parses the Snakefile again."""
        self.config_words: list[str] = list(workflow.config_settings.config_args)
        """Each `key=value` of `--config`, as it was typed."""
        self.config_files = [str(path) for path in workflow.config_settings.configfiles]
        scopes = workflow.resource_settings.overwrite_resource_scopes
        self.is_on_cluster: bool = scopes.get("gpu") == "global"

    @property
    def cores(self) -> int:
        return self._workflow.cores

    @property
    def gpu_slots(self) -> int | None:
        """The number in `--resources gpu=`, or None if there is none."""
        slots = self._workflow.global_resources.get("gpu")
        return slots and slots.value

    def set_gpu_slots(self, count: int) -> None:
        self._workflow.register_resource("gpu", count)

    @property
    def reruns_on_params(self) -> bool:
        """False with `--rerun-triggers mtime`."""
        return RerunTrigger.PARAMS in self._workflow.rerun_triggers

    def has_record_of(self, path: str) -> bool:
        """Whether .snakemake/ says how the file was made."""
        return self._workflow.persistence.metadata(IOFile(path)) is not None

    def _script_rules(self) -> list[Any]:
        return [rule for rule in self._workflow.rules if rule.is_script]

    def use_conda_environment(self, path: Path) -> None:
        """Give every script this environment. Snakemake builds it only with `--sdm conda`."""
        for rule in self._script_rules():
            rule.conda_env = str(path.absolute())

    def name_gpu_model_only_with_a_gpu(self) -> None:
        """With a `gpu_model`, the Slurm executor asks for GPUs even if their number is 0."""
        for rule in self._script_rules():
            if "gpu_model" in rule.resources.keys():  # noqa: SIM118
                rule.resources["gpu_model"] = _if_needed(
                    rule.resources["gpu_model"], rule.resources["gpu"]
                )

    def force_outputs(self, is_stale: Callable[[str, Any, Wildcards, str], bool]) -> None:
        """Make again each existing output for which `is_stale` holds.

        It gets the rule's name, the rule's param `settings` or None, the wildcards and the path.
        """
        for rule in self._script_rules():
            if rule.output:
                rule.set_input(self._forcing(rule, is_stale))

    def _forcing(self, rule: Any, is_stale: Callable[..., bool]) -> Callable[[Any], list[str]]:
        """An input function that adds no input.

        Snakemake calls input functions for just the jobs that the targets need, before it decides
        which of them to run.
        """

        def force_if_stale(wildcards: Any) -> list[str]:
            names, settings = dict(wildcards.items()), rule.params.get("settings")
            for path in rule.expand_output(names)[0]:
                if Path(path).exists() and is_stale(rule.name, settings, names, str(path)):
                    self._workflow.dag.forcefiles.add(path)
            return []

        return force_if_stale

    def jobs(self) -> list[PlannedJob]:
        """All the jobs that the targets need, whether or not they have to run."""
        return [
            PlannedJob([str(path) for path in job.output], job.params.get("checkpoint"))
            for job in self._workflow.dag.jobs
        ]

    def jobs_to_run(self) -> list[JobToRun]:
        """The scripts that have to run, and haven't finished yet."""
        return [
            JobToRun(
                job.rule.name,
                [str(path) for path in job.log],
                bool(job.resources.get("gpu")),
                job.resources.get("expected_s", 0),
            )
            for job in self._workflow.dag.needrun_jobs()
            if job.rule.is_script
        ]

    def log(self, message: str) -> None:
        """Add a line to Snakemake's output, and to its log in .snakemake/log."""
        LOGGER.info(message)

    def when_planned(self, action: Callable[[], None]) -> None:
        """Call `action` once the jobs are known. `onstart` is too late, and not in a dry run."""
        once = cache(action)

        def watch(record: logging.LogRecord) -> bool:
            is_list_of_jobs = getattr(record, "event", None) == LogEvent.RUN_INFO
            if is_list_of_jobs or record.msg == NOTHING_TO_BE_DONE_MSG:
                once()
            return True

        LOGGER.addFilter(watch)

    def when_locked_say(self, message: str) -> None:
        """Replace Snakemake's error for files that another call has locked."""

        def reword(record: logging.LogRecord) -> bool:
            if getattr(record, "exception", None) == "LockException":
                record.msg = message
            return True

        LOGGER.addFilter(reword)


def _if_needed(model: Any, count: Any) -> Callable[..., str | None]:
    def model_if_needed(wildcards: Any, **job: Any) -> str | None:
        needed = count.evaluate(wildcards, **job).value
        return model.evaluate(wildcards, **job).value if needed else None

    return model_if_needed
