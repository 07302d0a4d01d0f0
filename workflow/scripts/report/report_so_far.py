"""Writes a report from the runs that have finished."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import job_log, log
from lapex.workflow import report, report_inputs, so_far
from lapex.workflow.catalogue import make_plan

snakemake: Snakemake

with job_log(snakemake):
    plan = make_plan(*snakemake.params.call)
    finished = so_far.finished_runs(plan)
    items = so_far.write_items(plan, finished)
    context = report_inputs.context(plan, plan.scale)
    context["runs"] = [file.path(plan.scale) for file in finished]
    context["missing"] = report_inputs.without_runs(list(finished))
    progress = {"finished": len(finished), "planned": len(plan.in_all(plan.files))}
    path = f"report/{plan.scale}/so_far.html"
    records.write_text(path, report.render(items, context, progress))
    log.info("Wrote %s, from %d of %d jobs.", path, *progress.values())
