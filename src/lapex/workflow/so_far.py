"""Makes every table and figure from whichever runs have finished, in a folder of their own."""

from pathlib import Path

from lapex import records
from lapex.pipeline.inputs import Inputs
from lapex.pipeline.plan import Plan
from lapex.pipeline.runs import RunFile
from lapex.records import Record
from lapex.reporting import figure_files, scores, table_files
from lapex.studies.exploration import videos
from lapex.workflow import claims, reference_rows, report_inputs
from lapex.workflow.catalogue import CLAIM_SCORES, FIGURES, TABLES, in_report, resampled_runs


def finished_runs(plan: Plan) -> dict[RunFile, Record]:
    """The files that exist, and that were made with today's settings and code.

    A score counts only if the file that it was computed from counts too, and is the same one.
    """
    found: dict[RunFile, Record] = {}
    for job in map(plan.job, plan.in_all(plan.files)):
        try:
            run = records.read(job.file.path(plan.scale))
        except FileNotFoundError:
            continue
        recorded = [run.header.get(key) for key in ("settings", "code", "inputs_code")]
        sources = [source.file for source in job.sources() if source.file.run == job.file.run]
        if recorded == [job.settings(), job.code(), job.inputs_code()] and all(
            file in found and found[file].header["origin"] == run.header["origin"]
            for file in sources
        ):
            found[job.file] = run
    return found


def write_items(plan: Plan, finished: dict[RunFile, Record]) -> list[str]:
    """Write the scores, tables, figures, videos and claims, and return their paths."""
    folder, written = Path("results", plan.scale, "so_far"), []

    def runs(inputs: Inputs) -> list[Record]:
        return [finished[file] for file in inputs(list(finished))]

    def outputs(stem: str, *suffixes: str) -> list[str]:
        written.extend(paths := [str(folder / f"{stem}.{suffix}") for suffix in suffixes])
        return paths

    for stem, item in in_report(TABLES, plan.scale).items():
        table, settings = item.load(), report_inputs.table_settings(plan, plan.scale, item)
        per_seed = table_files.gather(table, runs(table.READS), settings)
        if table.SCORES:
            (path,) = outputs(f"scores/{table.SCORES}", "csv")
            scores.write(path, per_seed, plan.selection.seeds)
            per_seed = scores.read(path)
        joining = reference_rows.paths(plan, plan.scale, item)
        results = reference_rows.build(item, per_seed, joining, settings, list_all=True)
        table_files.write(outputs(stem, "csv", "md", "tex"), table, results, plan.scale)
    for stem, item in in_report(FIGURES, plan.scale).items():
        paths = outputs(stem, "png", "pdf", "csv")
        figure_files.write(paths, item.load(), runs(item.load().READS), plan.scale)
    for stem, video in videos.VIDEOS.items():
        videos.write(outputs(stem, "gif")[0], stem, runs(video.reads))
    score_files = [str(folder / f"scores/{name}.csv") for name in CLAIM_SCORES]
    benchmark = report_inputs.finished_benchmark(plan, plan.scale)
    claims.write(
        outputs("claims", "csv", "md", "tex"), score_files, benchmark, runs(resampled_runs)
    )
    return written
