from lapex.jobs.exploration import explore
from lapex.jobs.harness import run

run(explore, snakemake)
