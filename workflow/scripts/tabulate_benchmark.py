from lapex.jobs.harness import run
from lapex.reporting.benchmark import tabulate

run(tabulate, snakemake)
