from lapex.jobs.harness import run
from lapex.jobs.own_scoring import score

run(score, snakemake)
