from lapex.jobs.harness import run
from lapex.jobs.predictions import train

run(train, snakemake)
