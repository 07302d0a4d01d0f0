from lapex.jobs.harness import run
from lapex.reporting.so_far import report_so_far

run(report_so_far, snakemake)
