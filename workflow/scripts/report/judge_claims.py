"""Judges the thesis's claims on the per-seed scores, and on the benchmark if it has been run."""

from snakemake.iocontainers import Snakemake

from lapex.pipeline.job import job_log
from lapex.workflow import claims

snakemake: Snakemake

with job_log(snakemake):
    claims.write(snakemake.output, snakemake.input.scores, snakemake.params.benchmark)
