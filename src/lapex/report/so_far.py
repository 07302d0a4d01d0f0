"""Makes every table and figure from whichever runs have finished, in a folder of their own."""

from pathlib import Path

from lapex import records
from lapex.pipeline.catalogue import in_report
from lapex.pipeline.inputs import Inputs
from lapex.pipeline.plan import Plan
from lapex.pipeline.runs import RunFile
from lapex.pipeline.status import Status, status_of
from lapex.records import Record
from lapex.report import (
    claims_table,
    figure_files,
    page_inputs,
    reference_rows,
    scores,
    table_files,
)


def finished_runs(plan: Plan) -> dict[RunFile, Record]:
    """The files that are current.

    A score counts only if the file that it was computed from counts too, and is the same one.
    """
    found: dict[RunFile, Record] = {}
    for job in map(plan.job, plan.in_all(plan.files)):
        path = job.file.path(plan.scale)
        if status_of(job, path) is not Status.CURRENT:
            continue
        run = records.read(path)
        sources = [source.file for source in job.sources() if source.file.run == job.file.run]
        origins = [found[file].header["origin"] if file in found else None for file in sources]
        if all(origin == run.header["origin"] for origin in origins):
            found[job.file] = run
    return found


def write_items(plan: Plan, finished: dict[RunFile, Record]) -> list[str]:
    """Write the scores, tables, figures, videos and claims, and return their paths."""
    catalogue = plan.catalogue
    folder, written = Path("results", plan.scale, "so_far"), []

    def runs(inputs: Inputs) -> list[Record]:
        return [finished[file] for file in inputs(list(finished))]

    def outputs(stem: str, *suffixes: str) -> list[str]:
        written.extend(paths := [str(folder / f"{stem}.{suffix}") for suffix in suffixes])
        return paths

    for stem, item in in_report(catalogue.tables, plan.scale).items():
        table, settings = item.load(), page_inputs.table_settings(plan, plan.scale, item)
        per_seed = table_files.gather(table, runs(table.READS), settings)
        if table.SCORES:
            (path,) = outputs(f"scores/{table.SCORES}", "csv")
            scores.write(path, per_seed, plan.selection.seeds)
            per_seed = scores.read(path)
        joining = reference_rows.paths(plan, plan.scale, item)
        results = reference_rows.build(item, per_seed, joining, settings, list_all=True)
        table_files.write(outputs(stem, "csv", "md", "tex"), table, results, plan.scale)
    for stem, item in in_report(catalogue.figures, plan.scale).items():
        paths = outputs(stem, "png", "pdf", "csv")
        figure_files.write(paths, item.load(), runs(item.load().READS), plan.scale)
    for module in catalogue.load("videos"):
        for stem, video in module.VIDEOS.items():
            module.write(outputs(stem, "gif")[0], stem, runs(video.reads))
    claims_table.write(
        outputs("claims", "csv", "md", "tex"),
        catalogue,
        [str(folder / f"scores/{name}.csv") for name in catalogue.claim_scores],
        page_inputs.finished_timings(plan, plan.scale),
        runs(catalogue.resampled_runs),
    )
    return written
