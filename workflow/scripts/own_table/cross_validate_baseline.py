"""Fits one baseline on each split of a user's table, and saves its held-out predictions."""

from functools import partial

from snakemake.iocontainers import Snakemake

from lapex.pipeline.job import stage_job
from lapex.studies.own_table.baselines import FittedBaseline
from lapex.studies.own_table.cross_validation import cross_validate
from lapex.studies.own_table.specs import SplitsSpec

snakemake: Snakemake

with stage_job(snakemake, SplitsSpec) as job:
    fit = partial(FittedBaseline, job.spec.method)
    cross_validate(job, fit, snakemake.input, snakemake.output[0])
