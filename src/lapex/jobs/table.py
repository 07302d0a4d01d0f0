"""Reads and cleans a user's table."""

from lapex.jobs.harness import Job
from lapex.jobs.provenance import recorded_params
from lapex.user_data import stored_table, user_table
from lapex.user_data.options import TableOptions


def prepare(job: Job) -> None:
    table = user_table.load(TableOptions.parse(job.params.options))
    stored_table.write(job.output[0], table, recorded_params(job.params))
