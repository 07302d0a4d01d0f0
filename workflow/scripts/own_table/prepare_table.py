"""Reads and cleans a user's table, and saves it for the other jobs."""

from snakemake.iocontainers import Snakemake

from lapex.pipeline.job import job_log, recorded_params
from lapex.user_data import stored_table, user_table
from lapex.user_data.options import TableOptions

snakemake: Snakemake

with job_log(snakemake):
    table = user_table.load(TableOptions.parse(snakemake.params.options))
    stored_table.write(snakemake.output[0], table, recorded_params(snakemake.params))
