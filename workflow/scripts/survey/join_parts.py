"""Joins the parts of an entry or an experiment that is split into several jobs."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.studies.survey.parts import joined
from lapex.studies.survey.specs import EntrySpec, ExperimentSpec
from lapex.support.specs import RunSpec

snakemake: Snakemake

output = Path(snakemake.output[0])
spec_type: type[RunSpec] = EntrySpec if output.stem == "survey" else ExperimentSpec

with stage_job(snakemake, spec_type) as job:
    records.write(output, joined(job, output.stem, snakemake.input))
