"""Writes the figures and the page of `compare`."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import job_log
from lapex.report.findings import page, save_pictures
from lapex.studies.own_table.report import describe, draw
from lapex.studies.own_table.table import findings

snakemake: Snakemake

with job_log(snakemake):
    runs = [records.read(path, "comparison") for path in snakemake.input.runs]
    context, scale = snakemake.params.context, snakemake.params.scale
    pictures = save_pictures(snakemake.output.figures, draw(runs), scale)
    found, details = findings(runs, context["source"]), describe(runs, context)
    table, command = snakemake.input.table, snakemake.params.command
    text = page(found, runs, pictures, details, table, command, scale)
    records.write_text(snakemake.output.page, text)
