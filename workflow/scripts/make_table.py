from snakemake.script import snakemake

from lapex.jobs.harness import run
from lapex.jobs.table import make_table

run(make_table, snakemake)
