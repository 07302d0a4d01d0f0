from lapex.jobs.harness import run
from lapex.jobs.task_error import measure_task_error

run(measure_task_error, snakemake)
