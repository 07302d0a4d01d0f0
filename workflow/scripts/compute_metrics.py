from lapex.jobs.harness import run
from lapex.jobs.metrics import compute

run(compute, snakemake)
