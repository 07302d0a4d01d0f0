"""Animates the robots from the poses that their runs saved."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import job_log
from lapex.studies.exploration import videos

snakemake: Snakemake

with job_log(snakemake):
    for stem, path in snakemake.output.items():
        runs = [records.read(run) for run in snakemake.input.get(stem, [])]
        videos.write(path, stem, runs)
