"""Runs one explorer and seed in a user's environment, and saves its buffer."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.pipeline.resumable import run_resumably
from lapex.rl.specs import ExplorationSpec
from lapex.studies.own_environment.exploring import explore

snakemake: Snakemake

with stage_job(snakemake, ExplorationSpec) as job:
    (buffer,) = run_resumably(job, "exploration", explore)
    records.write(snakemake.output[0], buffer)
