"""Finds stale results without Snakemake's records, since .snakemake/ often isn't copied with them.

A run's header holds the params of the job that made it, so it is checked against today's params.
A table or a figure has no header. It is cheap, so it is made again if Snakemake has no record.
"""

import sys
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.settings.types import RerunTrigger

from lapex import records
from lapex.errors import LapexError
from lapex.pipeline.job import recorded_params

CAUSES = {"inputs_code": "inputs' code"}
"""The words for a param whose name isn't plain."""


def rerun_stale_outputs(workflow: Any, rule: Any) -> None:
    """Give the rule an input function that adds no input, and forces the jobs that are stale.

    Snakemake calls input functions for just the jobs that the targets need, before it decides
    which of them to run.
    """

    def force_if_stale(wildcards: Any) -> list[str]:
        if RerunTrigger.PARAMS in workflow.rerun_triggers:
            names = dict(wildcards.items())
            outputs = rule.expand_output(names)[0]
            for path in outputs:
                if not Path(path).exists():
                    continue
                if "code" in (header := _header(path)):
                    params = rule.expand_params(names, rule.input, outputs, None)[0]
                    today = recorded_params(params)
                    changed = [key for key in today if today[key] != header.get(key)]
                    if is_stale := bool(changed):
                        _explain(rule.name, CAUSES.get(changed[0], changed[0]))
                else:
                    is_stale = workflow.persistence.metadata(path) is None
                if is_stale:
                    workflow.dag.forcefiles.add(path)
        return []

    rule.set_input(force_if_stale)


@cache
def _explain(rule: str, cause: str) -> None:
    """Say it once for each rule. Snakemake itself only says that the jobs were forced."""
    print(f"Results of {rule} will be made again, because their {cause} changed.", file=sys.stderr)


def _header(path: str) -> dict[str, Any]:
    try:
        return records.read_header(path) if path.endswith(".npz") else {}
    except LapexError:  # the job that reads the file says what is wrong with it
        return {}
