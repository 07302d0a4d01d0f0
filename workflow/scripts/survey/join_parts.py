"""Joins the parts of an entry or an experiment that is split into several jobs."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.studies.survey.parts import joined

snakemake: Snakemake

with stage_job(snakemake) as job:
    output = Path(snakemake.output[0])
    records.write(output, joined(job, output.stem, snakemake.input))
