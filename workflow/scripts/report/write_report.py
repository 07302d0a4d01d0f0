"""Joins every table, figure and video into one HTML file."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import job_log
from lapex.workflow import report

snakemake: Snakemake

with job_log(snakemake):
    paths = [*snakemake.input.parts, *snakemake.input.scores]
    page = report.render(paths, snakemake.params.context)
    records.write_text(snakemake.output[0], page)
