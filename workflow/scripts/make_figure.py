from lapex.jobs.harness import run
from lapex.reporting.figure_files import make_figure

run(make_figure, snakemake)
