"""Trains one method on one regression problem for each seed, and saves its predictions."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline import hardware
from lapex.pipeline.job import stage_job
from lapex.pipeline.provenance import Provenance, digest
from lapex.records import Record
from lapex.studies.regression.training import train_and_predict

snakemake: Snakemake

with stage_job(snakemake) as job:
    hardware.use_cpu(job.threads)
    provenance = Provenance(job)
    splits = records.read(snakemake.input[0], "data")
    arrays, diverged = train_and_predict(job, splits)
    header = provenance.header(digest(None, arrays), diverged=diverged)
    records.write(snakemake.output[0], Record("predictions", header, arrays))
