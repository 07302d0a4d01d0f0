"""What the tables and the report need to know beyond their runs."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from lapex import records
from lapex.planning import grid, needs
from lapex.planning.departures import differences
from lapex.planning.plan import Plan
from lapex.planning.runs import REFERENCE, RunFile


def exploration_steps(plan: Plan, study: str) -> dict[str, dict[str, int]]:
    """By scale and environment, for Table 4.1."""
    return {
        scale: {name: own.exploration.steps for name, own in one.environments.items()}
        for scale, one in plan.studies(study).items()
    }


def coverage_steps(plan: Plan, study: str, name: str) -> dict[str, tuple[int, ...]]:
    """By scale, the checkpoints of an environment that is scored by its coverage."""
    own = {scale: one.environments.get(name) for scale, one in plan.studies(study).items()}
    return {scale: one.checkpoints for scale, one in own.items() if one and not one.tasks}


def finished_benchmark(plan: Plan, study: str) -> dict[str, str]:
    """The files of the study's benchmark if it has been run, with a digest of each.

    They are a rule's params. As its inputs, they would start the benchmark when code changes.
    """
    paths = plan.inputs(study, needs.BENCHMARK)
    if not all(Path(path).exists() for path in paths):
        return {}
    return {path: sha256(Path(path).read_bytes()).hexdigest() for path in paths}


def without_runs(files: Sequence[RunFile]) -> list[str]:
    """The figures and videos that need runs, and have none among these."""
    wanted = needs.FIGURES | needs.VIDEOS
    return [stem for stem, need in wanted.items() if need is not needs.nothing and not need(files)]


def outdated_rows(plan: Plan, study: str) -> dict[str, list[str]]:
    """By problem, the reference's rows that ran with other settings than their scale's own."""
    if study != REFERENCE:
        return {}  # A study's own runs are made again when their settings change.
    studies = plan.studies(study)
    rows: dict[str, set[str]] = defaultdict(set)
    for file in needs.everything(plan.files_of(study)):
        recorded = records.read_header(file.path(study))["settings"]
        if recorded != grid.settings_of(studies[file.scale], file):
            rows[file.problem].add(file.explorer)
    return {problem: sorted(explorers) for problem, explorers in sorted(rows.items())}


def context(plan: Plan, study: str) -> dict[str, Any]:
    thesis = plan.committed_study("thesis")
    # A reader's own results stand beside the reference's, unless they are only a smoke test.
    compared = {} if study in (REFERENCE, "smoke") else needs.TABLES
    return {
        "study": study,
        "command": plan.command,
        "snakefile": str(plan.checkout / "Snakefile"),
        "runs": plan.inputs(study, needs.everything),
        "benchmark": finished_benchmark(plan, study) or finished_benchmark(plan, REFERENCE),
        "overridden": [] if study == REFERENCE else plan.changed_sections,
        "outdated": outdated_rows(plan, study),
        "missing": without_runs(plan.files_of(study)),
        "departures": {s: differences(thesis, one) for s, one in plan.studies(study).items()},
        "reference": {
            stem: (
                plan.inputs(REFERENCE, needs.SCORES[name]),
                coverage_steps(plan, REFERENCE, name),
            )
            for stem, name in compared.items()
            if name
        },
    }


def report_runs(plan: Plan, study: str) -> list[str]:
    """Every per-run file that the report reads."""
    known = context(plan, study)
    compared = [path for paths, _ in known["reference"].values() for path in paths]
    return list(dict.fromkeys(known["runs"] + compared))
