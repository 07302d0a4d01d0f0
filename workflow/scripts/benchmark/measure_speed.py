"""Runs one of the benchmarks, and saves its measurements."""

from importlib import import_module

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline import hardware
from lapex.pipeline.job import log, stage_job
from lapex.pipeline.provenance import Provenance
from lapex.records import Record

snakemake: Snakemake

with stage_job(snakemake) as job:
    hardware.use_cpu(job.threads)
    benchmark = import_module(f"lapex.studies.benchmark.{job.settings['method']}")
    log.info("Measuring. This takes several minutes, and needs the machine to itself.")
    with hardware.claim_device(job.uses_gpu, tf32=False) as device:
        provenance = Provenance(job, hardware.gpu_name(device))
        results = benchmark.measure(job.settings, snakemake.params.studies, device)
    results["measurements"] = [measurement._asdict() for measurement in results["measurements"]]
    header = provenance.header(**{"scores": {}, "diverged": []} | results)
    records.write(snakemake.output[0], Record("benchmark", header))
