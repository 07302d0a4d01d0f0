"""Writes the figure and the page of `explore`."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import job_log
from lapex.reporting.findings import page, save_pictures
from lapex.studies.own_environment.report import describe, draw, findings

snakemake: Snakemake

with job_log(snakemake):
    runs = [records.read(path, "explored") for path in snakemake.input.runs]
    buffers = [records.read(path, "buffer") for path in snakemake.input.buffers]
    table, command, scale = snakemake.input.table, snakemake.params.command, snakemake.params.scale
    pictures = save_pictures(snakemake.output.figures, draw(runs), scale)
    details = describe(snakemake.params.buffers)
    text = page(findings(runs), runs + buffers, pictures, details, table, command, scale)
    records.write_text(snakemake.output.page, text)
