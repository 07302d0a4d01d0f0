"""Saves each seed's pool and test set of every problem, which all the strategies then share."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.records import Record
from lapex.studies.active_learning.problems import split

snakemake: Snakemake

with stage_job(snakemake) as job:
    arrays: records.Arrays = {}
    for seed in job.seeds:
        for problem in job.settings["problems"]:
            data = split(problem, seed, job.settings["simulated_rows"])
            arrays |= records.grouped(f"{problem}.{seed}", data)
    record = Record("pools", job.settings | job.params, arrays)
    records.write(snakemake.output[0], record, compress=False)
