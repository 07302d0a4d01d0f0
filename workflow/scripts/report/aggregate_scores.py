"""Gathers the runs behind one table into a CSV file with a row for each seed's score."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import job_log
from lapex.report import scores, table_files

snakemake: Snakemake

with job_log(snakemake):
    table = snakemake.params.item.load()
    runs = [records.read(path) for path in snakemake.input]
    per_seed = table_files.gather(table, runs, snakemake.params.settings)
    scores.write(snakemake.output[0], per_seed, snakemake.params.seeds)
