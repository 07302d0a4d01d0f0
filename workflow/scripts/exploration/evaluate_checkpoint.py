"""Runs Algorithm 2, the common evaluator, on a buffer up to one checkpoint."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.exploration.evaluate import Evaluation
from lapex.pipeline.job import stage_job
from lapex.studies.exploration.evaluating import score_buffer

snakemake: Snakemake

with stage_job(snakemake) as job:
    buffer = records.read(snakemake.input.buffer, "buffer")
    scores = score_buffer(job, "evaluation", buffer, Evaluation, int(snakemake.wildcards.step))
    records.write(snakemake.output[0], scores)
