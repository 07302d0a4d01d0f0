from lapex.jobs.harness import run
from lapex.jobs.table import prepare

run(prepare, snakemake)
