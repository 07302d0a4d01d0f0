"""What the tables and the report of results/<folder> need to know beyond their runs."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, TypedDict

from lapex.pipeline.catalogue import Catalogue
from lapex.pipeline.inputs import no_runs
from lapex.pipeline.plan import Plan
from lapex.pipeline.reference import has_current_settings
from lapex.pipeline.runs import REFERENCE, RunFile
from lapex.pipeline.study import Item
from lapex.report import departures


class PageContext(TypedDict):
    """A param of the report's rule, so that a change to any of it writes the page again."""

    folder: str
    command: str
    runs: list[str]
    timings: dict[str, str]
    has_docs: bool
    """Whether the page is made in a clone, and so can link to the docs and the code."""
    overrides: list[departures.Row]
    outdated: dict[str, list[str]]
    missing: list[str]
    departures: dict[str, list[departures.Row]]
    reference: dict[str, tuple[list[str], dict[str, object]]]
    """For each table, the committed runs to compare it with, and their `table_settings`."""


def table_settings(plan: Plan, folder: str, table: Item) -> dict[str, object]:
    """For each scale, the settings that the table reads. Most tables read none."""
    if not hasattr(module := table.load(), "settings"):
        return {}
    return {scale: module.settings(one.config) for scale, one in plan.plans_of(folder).items()}


def finished_timings(plan: Plan, folder: str) -> dict[str, str]:
    """The files of the studies' `timings` if they have all been made, with a digest of each.

    They are a rule's params. As its inputs, they would be measured again when code changes.
    """
    paths = plan.paths(folder, plan.catalogue.timings)
    if not all(Path(path).exists() for path in paths):
        return {}
    return {path: sha256(Path(path).read_bytes()).hexdigest() for path in paths}


def videos(catalogue: Catalogue) -> dict[str, Any]:
    """Each video's `title`, `caption` and `reads`, by its name."""
    modules = catalogue.load("videos")
    return {stem: video for module in modules for stem, video in module.VIDEOS.items()}


def without_runs(catalogue: Catalogue, files: Sequence[RunFile]) -> list[str]:
    """The figures and videos that need runs, and have none among these files."""
    reads = {stem: figure.load().READS for stem, figure in catalogue.figures.items()}
    reads |= {stem: video.reads for stem, video in videos(catalogue).items()}
    return [stem for stem, inputs in reads.items() if inputs is not no_runs and not inputs(files)]


def outdated_rows(plan: Plan, folder: str) -> dict[str, list[str]]:
    """For each problem, the reference's rows whose settings differ from their scale's."""
    if folder != REFERENCE:
        return {}  # A user's runs are made again when their settings change.
    plans = plan.plans_of(folder)
    rows: dict[str, set[str]] = defaultdict(set)
    for file in plan.files_in(folder):
        is_known = file.explorer in rows.get(file.problem, ())
        if not is_known and not has_current_settings(plans[file.scale], file):
            rows[file.problem].add(file.explorer)
    return {problem: sorted(explorers) for problem, explorers in sorted(rows.items())}


def _compared_runs(plan: Plan, folder: str) -> dict[Item, list[str]]:
    """The reference's runs behind each table. Smoke runs aren't compared with the reference."""
    if folder in (REFERENCE, "smoke"):
        return {}
    tables = plan.catalogue.tables_by_scores(folder).values()
    return {table: plan.paths(REFERENCE, table.load().READS) for table in tables}


def report_runs(plan: Plan, folder: str) -> list[str]:
    """Every per-run file that the report reads."""
    compared = [path for paths in _compared_runs(plan, folder).values() for path in paths]
    return list(dict.fromkeys(plan.paths(folder, plan.in_all) + compared))


def _overrides(plan: Plan, folder: str) -> list[departures.Row]:
    if folder == REFERENCE:
        return []
    return departures.by_key(plan.catalogue, plan.load_config(plan.scale), plan.config)


def context(plan: Plan, folder: str) -> PageContext:
    thesis, plans, catalogue = plan.load_config("thesis"), plan.plans_of(folder), plan.catalogue
    return PageContext(
        folder=folder,
        command=plan.command,
        runs=plan.paths(folder, plan.in_all),
        timings=finished_timings(plan, folder) or finished_timings(plan, REFERENCE),
        has_docs=plan.is_in_checkout,
        overrides=_overrides(plan, folder),
        outdated=outdated_rows(plan, folder),
        missing=without_runs(catalogue, plan.files_in(folder)),
        departures={
            scale: departures.in_words(catalogue, thesis, other.config)
            for scale, other in plans.items()
        },
        reference={
            table.stem: (paths, table_settings(plan, REFERENCE, table))
            for table, paths in _compared_runs(plan, folder).items()
        },
    )
