"""Copies the finished runs of this scale into the committed reference."""

from snakemake.iocontainers import Snakemake

from lapex.pipeline import reference
from lapex.pipeline.job import job_log, log
from lapex.workflow.catalogue import make_plan

snakemake: Snakemake

with job_log(snakemake):
    log.info(reference.update(make_plan(*snakemake.params.call)))
