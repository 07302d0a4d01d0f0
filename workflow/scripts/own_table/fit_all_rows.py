"""Fits one network on all the rows of a user's table, and saves the model."""

from snakemake.iocontainers import Snakemake

from lapex.pipeline import hardware
from lapex.pipeline.job import stage_job
from lapex.studies.own_table.fitting import save_model
from lapex.studies.own_table.specs import NetworkSpec
from lapex.user_data import stored_table

snakemake: Snakemake

with stage_job(snakemake, NetworkSpec) as job:
    hardware.use_cpu(job.threads)
    table = stored_table.read(snakemake.input.table)
    save_model(job, table, snakemake.input.trainings, snakemake.output[0])
