"""Saves each seed's training and test rows of one regression problem."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.records import Record
from lapex.studies.regression.data import split

snakemake: Snakemake

with stage_job(snakemake) as job:
    problem = job.settings["problem"]
    arrays: records.Arrays = {}
    for seed in job.seeds:
        arrays |= records.grouped(seed, split(problem, seed))
    records.write(snakemake.output[0], Record("data", {"problem": problem} | job.params, arrays))
