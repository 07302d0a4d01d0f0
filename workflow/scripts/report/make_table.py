"""Averages per-seed scores, and writes the table as CSV, Markdown and LaTeX."""

from snakemake.iocontainers import Snakemake

from lapex.pipeline.job import job_log
from lapex.reporting import scores, table_files

snakemake: Snakemake

with job_log(snakemake):
    item, folder = snakemake.params.item, snakemake.wildcards.folder
    table = item.load()
    if snakemake.input:
        per_seed = scores.read(snakemake.input[0])
    else:  # a table such as 4.1 reads no runs
        per_seed = table_files.gather(table, [], snakemake.params.settings)
    results = table_files.build(table, item.stem, per_seed, list_all=folder == "reference")
    table_files.write(snakemake.output, table, results, folder)
