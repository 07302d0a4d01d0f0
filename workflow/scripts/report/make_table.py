"""Averages per-seed scores, and writes the table as CSV, Markdown and LaTeX."""

from snakemake.iocontainers import Snakemake

from lapex.pipeline.job import job_log
from lapex.report import reference_rows, scores, table_files

snakemake: Snakemake

with job_log(snakemake):
    item, folder = snakemake.params.item, snakemake.wildcards.folder
    table, settings = item.load(), snakemake.params.settings
    if snakemake.input.scores:
        per_seed = scores.read(snakemake.input.scores[0])
    else:  # a table such as 4.1 reads no runs
        per_seed = table_files.gather(table, [], settings)
    joining, list_all = snakemake.input.reference_runs, folder == "reference"
    results = reference_rows.build(item, per_seed, joining, settings, list_all)
    table_files.write(snakemake.output, table, results, folder)
