"""Saves one run's final model, and the return of planning in it for the environment's reward."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline import hardware
from lapex.pipeline.job import stage_job
from lapex.pipeline.provenance import Provenance
from lapex.records import Record
from lapex.studies.own_environment.planning import plan
from lapex.studies.own_environment.specs import PlanningSpec

snakemake: Snakemake

with stage_job(snakemake, PlanningSpec) as job:
    hardware.use_cpu(job.threads)
    provenance = Provenance(job)
    scored, models = plan(job.spec, job.seeds[0], records.read(snakemake.input[0], "buffer"))
    for path, model in zip(snakemake.output.models, models, strict=True):
        records.write(path, model)
    header = provenance.header() | scored._asdict()
    records.write(snakemake.output.returns, Record("returns", header))
