from lapex.jobs.evaluation import evaluate
from lapex.jobs.harness import run

run(evaluate, snakemake)
