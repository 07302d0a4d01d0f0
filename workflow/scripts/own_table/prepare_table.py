"""Reads and cleans a user's table, and saves it for the other jobs."""

from snakemake.iocontainers import Snakemake

from lapex.pipeline.job import job_log, recorded_params
from lapex.user_data import held_out_table, stored_table, user_table
from lapex.user_data.options import TableOptions
from lapex.user_data.roles import Roles

snakemake: Snakemake

with job_log(snakemake):
    options = TableOptions.parse(snakemake.params.options)
    roles = Roles.parse(snakemake.params.roles)
    tables = [user_table.load(options, roles)]
    if roles.test:
        tables.append(held_out_table.load(roles.test, roles.test_sheet, options, tables[0]))
    for path, table in zip(snakemake.output, tables, strict=True):
        stored_table.write(path, table, recorded_params(snakemake.params))
