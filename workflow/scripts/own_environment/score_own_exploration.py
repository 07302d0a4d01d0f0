"""Scores one run of `explore` against what all the runs reached."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline import hardware
from lapex.pipeline.job import stage_job
from lapex.pipeline.provenance import Provenance
from lapex.records import Record
from lapex.studies.own_environment.scoring import score
from lapex.studies.own_environment.specs import ScoringSpec

snakemake: Snakemake

with stage_job(snakemake, ScoringSpec) as job:
    hardware.use_cpu(job.threads)
    provenance = Provenance(job)
    buffer = records.read(snakemake.input.buffer, "buffer")
    everyone = [records.read(path, "buffer") for path in snakemake.input.everyone]
    scored = score(job.spec, job.seeds[0], buffer, everyone)
    records.write(snakemake.output[0], Record("explored", provenance.header() | scored._asdict()))
