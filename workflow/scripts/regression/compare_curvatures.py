"""Scores and times each shape of curvature for one Laplace method, for each seed."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline import hardware
from lapex.pipeline.job import stage_job
from lapex.pipeline.provenance import Provenance
from lapex.pipeline.seeds import for_each_seed
from lapex.records import Record
from lapex.studies.regression.curvature_choices import compare
from lapex.studies.regression.specs import TrainingSpec

snakemake: Snakemake

with stage_job(snakemake, TrainingSpec) as job:
    hardware.use_cpu(job.threads)
    provenance, splits = Provenance(job), records.read(snakemake.input[0], "data")
    arrays, diverged = for_each_seed(job, lambda seed: compare(job.spec, splits.group(seed), seed))
    header = provenance.header(diverged=diverged)
    records.write(snakemake.output[0], Record("curvature_choices", header, arrays))
