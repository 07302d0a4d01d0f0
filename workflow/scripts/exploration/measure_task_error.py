"""Scores every checkpoint of a buffer by its task error and its state coverage."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.rl.specs import TaskErrorSpec
from lapex.studies.exploration.task_error import measure_task_error

snakemake: Snakemake

with stage_job(snakemake, TaskErrorSpec) as job:
    buffer = records.read(snakemake.input.buffer, "buffer")
    task_transitions = records.read(snakemake.input.task_transitions[0], "task_transitions")
    records.write(snakemake.output[0], measure_task_error(job, buffer, task_transitions))
