"""Draws one figure, and saves it as PNG and PDF, with its data as CSV."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import job_log
from lapex.report import figure_files

snakemake: Snakemake

with job_log(snakemake):
    figure = snakemake.params.item.load()
    runs = [records.read(path) for path in snakemake.input]
    figure_files.write(snakemake.output, figure, runs, snakemake.wildcards.folder)
