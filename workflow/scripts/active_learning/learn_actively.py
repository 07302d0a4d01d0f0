"""Saves the learning curves of one method and one strategy, for each problem and seed."""

from functools import partial

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline import hardware
from lapex.pipeline.job import stage_job
from lapex.pipeline.provenance import Provenance, digest
from lapex.pipeline.seeds import for_each_seed
from lapex.records import Record
from lapex.studies.active_learning.learning import learn_each_problem
from lapex.studies.active_learning.specs import LearningSpec

snakemake: Snakemake

with stage_job(snakemake, LearningSpec) as job:
    hardware.use_cpu(job.threads)
    provenance = Provenance(job)
    splits = records.read(snakemake.input[0], "pools")
    arrays, diverged = for_each_seed(job, partial(learn_each_problem, splits, job.spec))
    header = provenance.header(digest(job.seeds, splits.arrays), diverged=diverged)
    records.write(snakemake.output[0], Record("curves", header, arrays))
