from lapex.jobs.curvature import illustrate
from lapex.jobs.harness import run

run(illustrate, snakemake)
