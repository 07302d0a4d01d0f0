"""Writes the figures and the page of `explore`."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import job_log
from lapex.report.findings import page, save_pictures
from lapex.studies.own_environment.report import describe, draw, findings

snakemake: Snakemake

with job_log(snakemake):
    runs = [records.read(path, "explored") for path in snakemake.input.runs]
    runs += [records.read(path, "returns") for path in snakemake.input.returns]
    buffers = [records.read(path, "buffer") for path in snakemake.input.buffers]
    table, command, scale = snakemake.input.table, snakemake.params.command, snakemake.params.scale
    figures = [*snakemake.output.curves, *snakemake.output.returns]
    pictures = save_pictures(figures, draw(runs), scale)
    details = describe(snakemake.params.buffers, snakemake.params.models)
    found = findings(runs, by_step=True)
    text = page(found, runs + buffers, pictures, details, table, command, scale)
    records.write_text(snakemake.output.page, text)
