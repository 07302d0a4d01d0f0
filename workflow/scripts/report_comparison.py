from lapex.jobs.harness import run
from lapex.reporting.own.comparison_report import report

run(report, snakemake)
