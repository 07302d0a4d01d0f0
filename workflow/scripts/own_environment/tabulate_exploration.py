"""Writes the table and the verdict of `explore`."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import job_log
from lapex.report.findings import summary_text, verdict_text, write_table
from lapex.studies.own_environment.report import findings

snakemake: Snakemake

with job_log(snakemake):
    runs = [records.read(path, "explored") for path in snakemake.input.runs]
    found = findings(runs + [records.read(path, "returns") for path in snakemake.input.returns])
    write_table(snakemake.output.table, found, snakemake.params.scale)
    records.write_text(snakemake.output.verdict, verdict_text(found, snakemake.params.scale))
    records.write_text(snakemake.output.summary, summary_text(found, snakemake.params.scale))
