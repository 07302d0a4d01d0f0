"""Fits one baseline on each split of a user's table, and saves its held-out predictions."""

from snakemake.iocontainers import Snakemake

from lapex.pipeline.job import stage_job
from lapex.studies.own_table.baselines import FittedBaseline
from lapex.studies.own_table.cross_validation import cross_validate

snakemake: Snakemake

with stage_job(snakemake) as job:
    cross_validate(job, FittedBaseline, snakemake.input, snakemake.output[0])
