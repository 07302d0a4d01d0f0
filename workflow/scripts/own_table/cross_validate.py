"""Fits one method on each split of a user's table, and saves its held-out predictions."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline import hardware
from lapex.pipeline.job import stage_job
from lapex.pipeline.provenance import Provenance
from lapex.records import Record
from lapex.studies.own_table.fitting import cross_validate
from lapex.user_data import stored_table

snakemake: Snakemake

with stage_job(snakemake) as job:
    hardware.use_cpu(job.threads)
    provenance = Provenance(job)
    x, y = stored_table.read(snakemake.input[0])
    arrays, fields = cross_validate(job, x, y)
    records.write(snakemake.output[0], Record("comparison", provenance.header(**fields), arrays))
