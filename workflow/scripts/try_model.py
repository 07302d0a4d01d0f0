from lapex.jobs.harness import run
from lapex.jobs.trial import try_model

run(try_model, snakemake)
