from lapex.jobs.harness import run
from lapex.reporting.own.exploration import report

run(report, snakemake)
