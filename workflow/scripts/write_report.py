from lapex.jobs.harness import run
from lapex.reporting.report import write_report

run(write_report, snakemake)
