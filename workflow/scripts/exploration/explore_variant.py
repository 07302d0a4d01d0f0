"""Runs Algorithm 1 for one explorer and seed of a variant, and saves its record."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.pipeline.resumable import run_resumably
from lapex.rl.specs import ExplorationSpec
from lapex.studies.exploration.exploring import explore_variant

snakemake: Snakemake

with stage_job(snakemake, ExplorationSpec) as job:
    # The stream is that of `explore_environment`, so equal settings give the same run.
    (run,) = run_resumably(job, "exploration", explore_variant)
    records.write(snakemake.output[0], run)
