"""Runs one of the benchmarks in `lapex.benchmarks`."""

from importlib import import_module

from lapex import records
from lapex.jobs import hardware
from lapex.jobs.harness import Job, log
from lapex.jobs.provenance import Provenance


def measure(job: Job) -> None:
    hardware.use_cpu(job.threads)
    benchmark = import_module(f"lapex.benchmarks.{job.wildcards.explorer}")
    log.info("Measuring. This takes several minutes, and needs the machine to itself.")
    with hardware.claim_device(bool(job.resources.gpu), tf32=False) as device:
        provenance = Provenance(job, hardware.gpu_name(device))
        results = benchmark.measure(job.params.settings, job.params.studies, device)
    results["measurements"] = [measurement._asdict() for measurement in results["measurements"]]
    header = provenance.header(**{"scores": {}, "diverged": []} | results)
    records.write(job.output[0], records.Record("benchmark", header))
