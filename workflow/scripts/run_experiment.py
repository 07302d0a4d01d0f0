from lapex.jobs.experiment import experiment
from lapex.jobs.harness import run

run(experiment, snakemake)
