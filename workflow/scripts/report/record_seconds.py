"""Tabulates how long the committed runs took."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.app.catalogue import make_plan
from lapex.pipeline import recorded_seconds
from lapex.pipeline.job import job_log

snakemake: Snakemake

with job_log(snakemake):
    plan = make_plan(snakemake.params.checkout, {"scale": "laptop"}, has_gpu=False)
    records.write_text(snakemake.output[0], recorded_seconds.tabulate(plan))
