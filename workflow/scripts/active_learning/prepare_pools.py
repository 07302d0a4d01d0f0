"""Saves each seed's pool and test set of every problem, which all the strategies then share."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.records import Record
from lapex.studies.active_learning.problems import split
from lapex.studies.active_learning.specs import PoolsSpec

snakemake: Snakemake

with stage_job(snakemake, PoolsSpec) as job:
    arrays: records.Arrays = {}
    for seed in job.seeds:
        for problem in job.spec.problems:
            data = split(problem, seed, job.spec.simulated_rows)
            arrays |= records.grouped(f"{problem}.{seed}", data)
    record = Record("pools", dict(job.params), arrays)
    records.write(snakemake.output[0], record, compress=False)
