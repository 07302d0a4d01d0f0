"""A report from whatever runs have finished, in files of its own."""

from pathlib import Path

from lapex import records
from lapex.jobs.harness import Job, log
from lapex.planning import needs, pages
from lapex.planning.plan import Plan
from lapex.planning.runs import RunFile
from lapex.records import Record
from lapex.reporting import figure_files, report, scores, table_files, videos
from lapex.reporting.claims import files as claim_files

TABLE = ("csv", "md", "tex")
LATER_STAGES = ("metrics", "evaluation", "calibration", "task_error")
"""These score the data that the first stage of their run made."""


def _finished(plan: Plan) -> dict[RunFile, Record]:
    """Files that are there, and were made by today's settings and code, from one run's data."""
    found = {}
    origins: dict[tuple[str, ...], object] = {}
    for file in needs.everything(plan.files):
        try:
            run = records.read(file.path(plan.scale))
        except FileNotFoundError:
            continue
        header = run.header
        today = plan.settings(file), plan.code(file), plan.inputs_code(file)
        is_current = (header["settings"], header["code"], header.get("inputs_code")) == today
        if file.kind not in LATER_STAGES:
            origins[file.run] = header["origin"] if is_current else None
        if is_current and origins.get(file.run) == header["origin"]:
            found[file] = run
    return found


def report_so_far(job: Job) -> None:
    plan = job.params.plan
    study, finished, items = plan.scale, _finished(plan), []
    folder = Path("results", study, "so_far")

    def runs(need: needs.Need) -> list[Record]:
        return [finished[file] for file in need(list(finished))]

    def outputs(stem: str, *suffixes: str) -> list[str]:
        items.extend(paths := [str(folder / f"{stem}.{suffix}") for suffix in suffixes])
        return paths

    aggregates = {name: str(folder / "scores" / f"{name}.csv") for name in needs.SCORES}
    for name, path in aggregates.items():
        steps = pages.coverage_steps(plan, study, name)
        scores.write(path, runs(needs.SCORES[name]), steps, plan.selection.seeds)
    for stem, aggregate in needs.TABLES.items():
        source = (
            scores.read(aggregates[aggregate])
            if aggregate
            else pages.exploration_steps(plan, study)
        )
        table_files.write(outputs(stem, *TABLE), stem, study, source, list_all=True)
    for stem, need in needs.FIGURES.items():
        figure_files.write(outputs(stem, "png", "pdf", "csv"), stem, study, runs(need))
    for stem, need in needs.VIDEOS.items():
        videos.write(outputs(stem, "gif")[0], stem, runs(need))
    claimed = [aggregates[name] for name in needs.CLAIMS]
    claim_files.write(outputs("claims", *TABLE), claimed, pages.finished_benchmark(plan, study))

    page = Path("report", study, "so_far.html")
    progress = {"finished": len(finished), "planned": len(needs.everything(plan.files))}
    context = pages.context(plan, study) | {"runs": [file.path(study) for file in finished]}
    context["missing"] = pages.without_runs(list(finished))
    report.write(page, items, context, progress)
    log.info("Wrote %s, from %d of %d jobs.", page, *progress.values())
