"""Tries every kind of GPU job for a few steps, and estimates the whole run's cost on the card."""

from snakemake.iocontainers import Snakemake

from lapex.pipeline.job import job_log
from lapex.settings.compute import Compute
from lapex.studies.exploration.gpu_check.check import check_gpu
from lapex.workflow.catalogue import make_plan

snakemake: Snakemake

if __name__ == "__main__":  # the processes that it starts import this file again
    with job_log(snakemake):
        plan = make_plan(snakemake.params.checkout, {"scale": "thesis"}, has_gpu=True)
        check_gpu(plan, Compute.parse(snakemake.config["compute"]), snakemake.threads)
