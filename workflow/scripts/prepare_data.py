from lapex.jobs.data import prepare
from lapex.jobs.harness import run

run(prepare, snakemake)
