from snakemake.script import snakemake

from lapex.jobs.figure import make_figure
from lapex.jobs.harness import run

run(make_figure, snakemake)
