"""Times a shortened run of each explorer, and estimates the whole run's cost on the card."""

from snakemake.iocontainers import Snakemake

from lapex.app.catalogue import make_plan
from lapex.pipeline.compute import Compute
from lapex.pipeline.job import job_log
from lapex.studies.exploration.gpu_check import check_gpu

snakemake: Snakemake

with job_log(snakemake):
    plan = make_plan(snakemake.params.checkout, {"scale": "thesis"}, has_gpu=True)
    check_gpu(plan, Compute.parse(snakemake.config["compute"]))
