"""Fits one network on each split of a user's table, and saves its held-out predictions."""

from snakemake.iocontainers import Snakemake

from lapex.pipeline import hardware
from lapex.pipeline.job import stage_job
from lapex.studies.own_table.cross_validation import cross_validate
from lapex.studies.own_table.fitting import fit_network

snakemake: Snakemake

with stage_job(snakemake) as job:
    hardware.use_cpu(job.threads)
    cross_validate(job, fit_network, snakemake.input, snakemake.output[0])
