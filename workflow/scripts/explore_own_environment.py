from lapex.jobs.harness import run
from lapex.jobs.own_exploration import explore

run(explore, snakemake)
