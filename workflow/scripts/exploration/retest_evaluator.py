"""Runs the common evaluator on a whole buffer again, with a random stream of its own."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.rl.evaluate import Evaluation
from lapex.rl.specs import EvaluationSpec
from lapex.studies.exploration.evaluating import score_buffer

snakemake: Snakemake

with stage_job(snakemake, EvaluationSpec) as job:
    buffer = records.read(snakemake.input.buffer, "buffer")
    repeat = int(snakemake.wildcards.step)
    scores = score_buffer(job, "retest", buffer, Evaluation, repeat=repeat)
    records.write(snakemake.output[0], scores)
