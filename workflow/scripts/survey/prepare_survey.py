"""Saves each seed's split of the survey's problems."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.records import Record
from lapex.studies.survey.data import splits
from lapex.studies.survey.specs import DataSpec

snakemake: Snakemake

with stage_job(snakemake, DataSpec) as job:
    arrays: records.Arrays = {}
    for seed in job.seeds:
        for problem, data in splits(seed, job.spec.digit_rows).items():
            arrays |= records.grouped(f"{problem}.{seed}", data)
    record = Record("data", dict(job.params), arrays)
    records.write(snakemake.output[0], record, compress=False)
