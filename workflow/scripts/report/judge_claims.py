"""Judges the thesis's claims on the per-seed scores, and on the benchmark if it has been run."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.app.catalogue import CATALOGUE
from lapex.pipeline.job import job_log
from lapex.report import claims_table

snakemake: Snakemake

with job_log(snakemake):
    runs = [records.read(path) for path in snakemake.input.runs]
    scores, timings = snakemake.input.scores, snakemake.params.timings
    claims_table.write(snakemake.output, CATALOGUE, scores, timings, runs)
