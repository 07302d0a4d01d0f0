"""Runs one of the benchmarks, and saves its measurements."""

from importlib import import_module

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline import hardware
from lapex.pipeline.job import log, stage_job
from lapex.pipeline.provenance import Provenance
from lapex.records import Record
from lapex.rl.specs import PolicySpec
from lapex.studies.benchmark.specs import BenchmarkSpec, Explorations

snakemake: Snakemake

with stage_job(snakemake, BenchmarkSpec) as job:
    hardware.use_cpu(job.threads)
    benchmark = import_module(f"lapex.studies.benchmark.{job.spec.method}")
    explorations = Explorations(*map(PolicySpec.from_stored, snakemake.params.explorations))
    log.info("Measuring. This takes several minutes, and needs the machine to itself.")
    with hardware.claim_device(job.uses_gpu, tf32=False) as device:
        provenance = Provenance(job, hardware.gpu_name(device))
        measured = benchmark.measure(job.spec, explorations, device)
    header = provenance.header(
        measurements=[measurement._asdict() for measurement in measured.measurements],
        scores=dict(measured.scores),
        rates=dict(measured.rates),
        diverged=[],
    )
    records.write(snakemake.output[0], Record("benchmark", header))
