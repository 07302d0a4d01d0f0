from lapex.jobs.comparison import cross_validate
from lapex.jobs.harness import run

run(cross_validate, snakemake)
