"""Fits one network on each split of a user's table, and saves its held-out predictions."""

from functools import partial

from snakemake.iocontainers import Snakemake

from lapex.pipeline import hardware
from lapex.pipeline.job import stage_job
from lapex.studies.own_table.cross_validation import cross_validate
from lapex.studies.own_table.fitting import fit_network
from lapex.studies.own_table.specs import NetworkSpec

snakemake: Snakemake

with stage_job(snakemake, NetworkSpec) as job:
    hardware.use_cpu(job.threads)
    fit = partial(fit_network, job.spec, trainings=snakemake.input.trainings)
    cross_validate(job, fit, snakemake.input.tables, snakemake.output[0])
