from lapex.jobs.harness import run
from lapex.reporting.own.exploration import tabulate

run(tabulate, snakemake)
