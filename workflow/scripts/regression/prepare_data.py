"""Saves each seed's training and test rows of one regression problem."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.records import Record
from lapex.studies.regression.data import split
from lapex.studies.regression.specs import DataSpec

snakemake: Snakemake

with stage_job(snakemake, DataSpec) as job:
    problem = job.spec.problem
    arrays: records.Arrays = {}
    for seed in job.seeds:
        arrays |= records.grouped(seed, split(problem, seed))
    records.write(snakemake.output[0], Record("data", {"problem": problem, **job.params}, arrays))
