"""What holds for every rule that runs a script. The Snakefile applies it once they are defined."""

from pathlib import Path
from typing import Any

from lapex.workflow.stale import rerun_stale_outputs

CONDA_ENVIRONMENT = "workflow/envs/lapex.yaml"
"""Snakemake builds it only with `--sdm conda`."""


def complete_rules(workflow: Any) -> None:
    for rule in workflow.rules:
        if rule.is_script:
            rule.conda_env = str(Path(workflow.basedir, CONDA_ENVIRONMENT))
            if "gpu_model" in rule.resources.keys():  # noqa: SIM118
                _name_the_model_only_with_a_gpu(rule.resources)
            if workflow.is_main_process and rule.output:
                rerun_stale_outputs(workflow, rule)


def _name_the_model_only_with_a_gpu(resources: Any) -> None:
    """With a `gpu_model`, the Slurm executor asks for GPUs even if their number is 0."""
    model, count = resources["gpu_model"], resources["gpu"]

    def model_if_needed(wildcards: Any, **job: Any) -> str | None:
        needed = count.evaluate(wildcards, **job).value
        return model.evaluate(wildcards, **job).value if needed else None

    resources["gpu_model"] = model_if_needed
