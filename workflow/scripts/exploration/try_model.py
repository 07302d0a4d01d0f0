"""Tries one dynamics model on the buffer that all the models share, for Table S.2."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.rl.specs import EvaluationSpec
from lapex.rl.trial import Trial
from lapex.studies.exploration.evaluating import score_buffer

snakemake: Snakemake

with stage_job(snakemake, EvaluationSpec) as job:
    buffer = records.read(snakemake.input.buffer, "buffer")
    records.write(snakemake.output[0], score_buffer(job, "trial", buffer, Trial))
