"""What the tables and the report of results/<folder> need to know beyond their runs."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from lapex import records
from lapex.pipeline.inputs import no_runs
from lapex.pipeline.plan import Plan
from lapex.pipeline.runs import REFERENCE, RunFile
from lapex.pipeline.study import Item
from lapex.studies.benchmark import study as benchmark
from lapex.workflow.catalogue import FIGURES, tables_by_scores
from lapex.workflow.departures import differences


def table_settings(plan: Plan, folder: str, table: Item) -> dict[str, Any]:
    """For each scale, the settings that the table reads. Most tables read none."""
    if not hasattr(module := table.load(), "settings"):
        return {}
    return {scale: module.settings(one.config) for scale, one in plan.plans_of(folder).items()}


def finished_benchmark(plan: Plan, folder: str) -> dict[str, str]:
    """The benchmark's files if it has been run, with a digest of each.

    They are a rule's params. As its inputs, they would start the benchmark when code changes.
    """
    paths = plan.paths(folder, benchmark.READS)
    if not all(Path(path).exists() for path in paths):
        return {}
    return {path: sha256(Path(path).read_bytes()).hexdigest() for path in paths}


def without_runs(files: Sequence[RunFile]) -> list[str]:
    """The figures and videos that need runs, and have none among these files."""
    from lapex.studies.exploration.videos import VIDEOS  # MuJoCo is slow to import

    reads = {stem: figure.load().READS for stem, figure in FIGURES.items()}
    reads |= {stem: video.reads for stem, video in VIDEOS.items()}
    return [stem for stem, inputs in reads.items() if inputs is not no_runs and not inputs(files)]


def outdated_rows(plan: Plan, folder: str) -> dict[str, list[str]]:
    """For each problem, the reference's rows whose settings differ from their scale's."""
    if folder != REFERENCE:
        return {}  # A user's runs are made again when their settings change.
    plans = plan.plans_of(folder)
    rows: dict[str, set[str]] = defaultdict(set)
    for file in plan.files_in(folder):
        recorded = records.read_header(file.path(folder))["settings"]
        if recorded != plans[file.scale].job(file).settings():
            rows[file.problem].add(file.explorer)
    return {problem: sorted(explorers) for problem, explorers in sorted(rows.items())}


def _compared_runs(plan: Plan, folder: str) -> dict[Item, list[str]]:
    """The reference's runs behind each table. Smoke runs aren't compared with the reference."""
    tables = [] if folder in (REFERENCE, "smoke") else tables_by_scores(folder).values()
    return {table: plan.paths(REFERENCE, table.load().READS) for table in tables}


def report_runs(plan: Plan, folder: str) -> list[str]:
    """Every per-run file that the report reads."""
    compared = [path for paths in _compared_runs(plan, folder).values() for path in paths]
    return list(dict.fromkeys(plan.paths(folder, plan.in_all) + compared))


def context(plan: Plan, folder: str) -> dict[str, Any]:
    thesis, plans = plan.load_config("thesis"), plan.plans_of(folder)
    return {
        "folder": folder,
        "command": plan.command,
        "snakefile": str(plan.checkout / "Snakefile"),
        "runs": plan.paths(folder, plan.in_all),
        "benchmark": finished_benchmark(plan, folder) or finished_benchmark(plan, REFERENCE),
        "overridden": [] if folder == REFERENCE else plan.changed_sections,
        "outdated": outdated_rows(plan, folder),
        "missing": without_runs(plan.files_in(folder)),
        "departures": {scale: differences(thesis, one.config) for scale, one in plans.items()},
        "reference": {
            table.stem: (paths, table_settings(plan, REFERENCE, table))
            for table, paths in _compared_runs(plan, folder).items()
        },
    }
