"""Predicts the rows of `predict=` with each saved model and each baseline."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline import hardware
from lapex.pipeline.job import job_log
from lapex.report.user_text import write_csv
from lapex.studies.own_table.new_predictions import new_predictions
from lapex.user_data import new_rows, stored_table
from lapex.user_data.options import TableOptions

snakemake: Snakemake

with job_log(snakemake):
    hardware.use_cpu(snakemake.threads)
    table = stored_table.read(snakemake.input.table)
    options = TableOptions.parse(snakemake.params.options)
    path, sheet, file_style = snakemake.params.new_rows
    rows, _ = new_rows.read(path, sheet, file_style, options, table.features)
    models = dict(zip(snakemake.params.methods, snakemake.input.models, strict=True))
    runs = [records.read(path, "comparison") for path in snakemake.input.runs]
    write_csv(snakemake.output[0], new_predictions(rows, table, models, runs))
