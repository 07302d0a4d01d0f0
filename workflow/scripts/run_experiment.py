from lapex.jobs.harness import run
from lapex.jobs.experiment import experiment

run(experiment, snakemake)
