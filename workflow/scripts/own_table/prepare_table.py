"""Reads and cleans a user's table, and saves it for the other jobs."""

from snakemake.iocontainers import Snakemake

from lapex.pipeline.job import stage_job
from lapex.studies.own_table.specs import TableSpec
from lapex.user_data import held_out_table, stored_table, user_table

snakemake: Snakemake

with stage_job(snakemake, TableSpec) as job:
    options, roles = job.spec.options, job.spec.roles
    tables = [user_table.load(options, roles)]
    if roles.test:
        tables.append(held_out_table.load(roles.test, roles.test_sheet, options, tables[0]))
    for path, table in zip(snakemake.output, tables, strict=True):
        stored_table.write(path, table, job.params)
