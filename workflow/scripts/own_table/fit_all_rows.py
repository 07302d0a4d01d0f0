"""Fits one method on all the rows of a user's table, and saves the model."""

from snakemake.iocontainers import Snakemake

from lapex.api import load
from lapex.pipeline import hardware
from lapex.pipeline.job import stage_job
from lapex.studies.own_table.fitting import check_same_predictions, fit_all_rows
from lapex.user_data import stored_table

snakemake: Snakemake

with stage_job(snakemake) as job:
    hardware.use_cpu(job.threads)
    x, y = stored_table.read(snakemake.input[0])
    model = fit_all_rows(job, x, y)
    model.save(snakemake.output[0])
    check_same_predictions(job.settings["method"], model, load(snakemake.output[0]), x[:100])
