from lapex.jobs.harness import run
from lapex.reporting.videos import render_videos

run(render_videos, snakemake)
