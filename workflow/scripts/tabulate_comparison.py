from lapex.jobs.harness import run
from lapex.reporting.own.comparison import tabulate

run(tabulate, snakemake)
