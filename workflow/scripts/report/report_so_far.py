"""Writes a report from the runs that have finished."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.app.catalogue import make_plan
from lapex.pipeline.job import job_log, log
from lapex.report import page, page_inputs, so_far

snakemake: Snakemake

with job_log(snakemake):
    plan = make_plan(*snakemake.params.call)
    finished = so_far.finished_runs(plan)
    items = so_far.write_items(plan, finished)
    context = page_inputs.context(plan, plan.scale)
    context["runs"] = [file.path(plan.scale) for file in finished]
    context["missing"] = page_inputs.without_runs(plan.catalogue, list(finished))
    progress = {"finished": len(finished), "planned": len(plan.in_all(plan.files))}
    path = f"report/{plan.scale}/so_far.html"
    records.write_text(path, page.render(plan.catalogue, items, context, progress))
    log.info("Wrote %s, from %d of %d jobs.", path, *progress.values())
