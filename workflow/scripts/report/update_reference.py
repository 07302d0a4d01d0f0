"""Copies the finished runs of this scale into the committed reference."""

from snakemake.iocontainers import Snakemake

from lapex.app.catalogue import make_plan
from lapex.pipeline import reference
from lapex.pipeline.job import job_log, log

snakemake: Snakemake

with job_log(snakemake):
    log.info(reference.update(make_plan(*snakemake.params.call)))
