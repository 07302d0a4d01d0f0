"""Solves the tasks with the true simulator, and saves those transitions as a test set."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.pipeline.resumable import run_resumably
from lapex.rl.specs import TaskTransitionSpec
from lapex.studies.exploration.test_set import plan_tasks

snakemake: Snakemake

with stage_job(snakemake, TaskTransitionSpec) as job:
    (task_transitions,) = run_resumably(job, "task transitions", plan_tasks)
    records.write(snakemake.output[0], task_transitions)
