from lapex.jobs.harness import run
from lapex.reporting.scores import aggregate

run(aggregate, snakemake)
