from lapex.jobs.benchmark import measure
from lapex.jobs.harness import run

run(measure, snakemake)
