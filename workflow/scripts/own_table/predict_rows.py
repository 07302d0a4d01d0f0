"""Predicts the rows of `predict=` with each saved model."""

import pandas as pd
from snakemake.iocontainers import Snakemake

from lapex.api import load
from lapex.pipeline import hardware
from lapex.pipeline.job import job_log, log
from lapex.reporting.user_text import write_csv
from lapex.studies.own_table.fitting import predict
from lapex.studies.own_table.row_predictions import row_predictions
from lapex.user_data import new_rows, stored_table
from lapex.user_data.options import TableOptions
from lapex.user_data.user_table import classes_of

snakemake: Snakemake

with job_log(snakemake):
    hardware.use_cpu(snakemake.threads)
    x, y = stored_table.read(snakemake.input.table)
    options = TableOptions.parse(snakemake.params.options)
    rows, _ = new_rows.read(**snakemake.params.new_rows, options=options, features=x)
    row_warnings, parts = new_rows.row_warnings(rows, x), []
    for method, path in zip(snakemake.params.methods, snakemake.input.models, strict=True):
        prediction = predict(load(path), rows) | {"rows": rows.index.to_numpy()}
        part = row_predictions(method, list(y), prediction, classes_of(y))
        parts.append(part.assign(note=part.row.map(row_warnings)))
    if count := (row_warnings != "").sum():
        log.warning("Rows with a gap or an unseen value, which the `note` column names: %d.", count)
    write_csv(snakemake.output[0], pd.concat(parts))
