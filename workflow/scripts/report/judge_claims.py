"""Judges the thesis's claims on the per-seed scores, and on the benchmark if it has been run."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import job_log
from lapex.workflow import claims

snakemake: Snakemake

with job_log(snakemake):
    runs = [records.read(path) for path in snakemake.input.runs]
    claims.write(snakemake.output, snakemake.input.scores, snakemake.params.benchmark, runs)
