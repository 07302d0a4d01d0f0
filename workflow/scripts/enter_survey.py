from lapex.jobs.harness import run
from lapex.jobs.survey import enter

run(enter, snakemake)
