from lapex.jobs.harness import run
from lapex.jobs.task_transitions import plan_tasks

run(plan_tasks, snakemake)
