"""Runs Algorithm 1 for one explorer and seed, and saves its record and its buffer."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.pipeline.resumable import run_resumably
from lapex.rl.specs import ExplorationSpec
from lapex.studies.exploration.exploring import explore

snakemake: Snakemake

with stage_job(snakemake, ExplorationSpec) as job:
    run, buffer = run_resumably(job, "exploration", explore)
    records.write(snakemake.output.run, run)
    records.write(snakemake.output.buffer, buffer)
