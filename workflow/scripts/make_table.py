from lapex.jobs.harness import run
from lapex.reporting.table_files import make_table

run(make_table, snakemake)
