"""Joins every table, figure and video into one HTML file."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.app.catalogue import CATALOGUE
from lapex.pipeline.job import job_log
from lapex.report import page

snakemake: Snakemake

with job_log(snakemake):
    paths = [*snakemake.input.parts, *snakemake.input.scores]
    text = page.render(CATALOGUE, paths, snakemake.params.context)
    records.write_text(snakemake.output[0], text)
