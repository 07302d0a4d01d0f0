"""Runs Algorithm 2, the common evaluator, on a buffer up to each checkpoint that the job has."""

from dataclasses import replace
from pathlib import Path

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.rl.evaluate import Evaluation
from lapex.rl.specs import EvaluationSpec
from lapex.studies.exploration.evaluating import score_buffer

snakemake: Snakemake

with stage_job(snakemake, EvaluationSpec) as job:
    buffer = records.read(snakemake.input.buffer, "buffer")
    for path in map(Path, snakemake.output):
        step = int(path.stem.removeprefix("evaluation_"))
        part = replace(job, checkpoint=Path(f"{job.checkpoint}.{step}"))
        records.write(path, score_buffer(part, "evaluation", buffer, Evaluation, step))
