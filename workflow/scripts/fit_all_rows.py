from lapex.jobs.comparison import fit_all_rows
from lapex.jobs.harness import run

run(fit_all_rows, snakemake)
