"""Writes the table, the verdict and the held-out predictions of `compare`."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import job_log
from lapex.report.findings import summary_text, verdict_text, write_table
from lapex.report.user_text import write_csv
from lapex.studies.own_table.row_predictions import held_out_predictions
from lapex.studies.own_table.table import findings

snakemake: Snakemake

with job_log(snakemake):
    runs = [records.read(path, "comparison") for path in snakemake.input]
    found = findings(runs, snakemake.params.source, snakemake.params.cautions)
    scale = snakemake.params.scale
    write_table(snakemake.output.table, found, scale)
    records.write_text(snakemake.output.verdict, verdict_text(found, scale))
    records.write_text(snakemake.output.summary, summary_text(found, scale))
    write_csv(snakemake.output.predictions, held_out_predictions(runs))
