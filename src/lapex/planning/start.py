"""The Snakefile's first and last steps: make the plan, say what it costs, and tidy up."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lapex.durations import in_words
from lapex.errors import LapexError
from lapex.planning.devices import visible_gpus
from lapex.planning.plan import Plan
from lapex.planning.runs import REFERENCE


@contextmanager
def stopping_on_mistakes() -> Iterator[None]:
    """End Snakemake with the message alone. It would wrap an exception in a traceback."""
    try:
        yield
    except LapexError as error:
        sys.exit(f"lapex: {error}")


def start(workflow: Any, config: dict[str, Any]) -> Plan:
    """Validate the config and decide the scale. A mistake stops the run here."""
    slots = workflow.global_resources.get("gpu")
    is_main, slots = workflow.is_main_process, slots and slots.value
    devices = visible_gpus() if is_main and slots != 0 else 0
    # A cluster's login node may have no GPU, so there the thesis scale trusts that the nodes do.
    on_cluster = workflow.resource_settings.overwrite_resource_scopes.get("gpu") == "global"
    on_nodes = on_cluster and slots != 0 and config.get("scale", "thesis") == "thesis"
    with stopping_on_mistakes():
        plan = Plan(Path(workflow.basedir), config, devices > 0 or on_nodes, is_main)
    if devices and slots is None and not on_cluster:
        workflow.register_resource("gpu", devices)
    config["compute"] = plan.study.compute.model_dump()  # for jobs, outside their params
    os.environ["MUJOCO_GL"] = "disable"  # nothing renders with OpenGL, so none need load
    if is_main:
        plan.hand_to_jobs()
        if not {REFERENCE, "report_so_far", "update_reference"} & set(sys.argv):
            print(plan.announcement(), end="\n\n", file=sys.stderr)
    return plan


def announce_jobs(workflow: Any) -> None:
    jobs = list(workflow.dag.needrun_jobs())
    if seconds := sum(job.resources.get("expected_s", 0) for job in jobs):
        print(
            f"Of that, this call has about {in_words(seconds)} to do, if one job ran at a time.",
            file=sys.stderr,
        )


def drop_finished_checkpoints(workflow: Any) -> None:
    """Drop the spare copies of the results that Snakemake now has on record."""
    for job in workflow.dag.jobs:
        if stem := job.params.get("checkpoint"):
            Path(f"{stem}.finished.npz").unlink(missing_ok=True)
