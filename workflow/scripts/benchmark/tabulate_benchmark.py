"""Writes the benchmark's measurements beside their targets."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import job_log
from lapex.studies.benchmark import table

snakemake: Snakemake

with job_log(snakemake):
    runs = [records.read(path, "benchmark") for path in snakemake.input]
    table.write(snakemake.output, runs)
