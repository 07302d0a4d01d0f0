from lapex.jobs.harness import run
from lapex.jobs.utility_sizes import measure_utilities

run(measure_utilities, snakemake)
