"""Runs one of the survey's experiments on the digits, for each seed."""

from importlib import import_module

import numpy as np

from lapex import records
from lapex.errors import Diverged
from lapex.jobs import hardware
from lapex.jobs.harness import Job
from lapex.jobs.provenance import Provenance
from lapex.registry import BUILT_IN_METHODS, METHODS
from lapex.survey.experiments.base import Bench


def experiment(job: Job) -> None:
    hardware.use_cpu(job.threads)
    METHODS.update(BUILT_IN_METHODS)  # the experiments are about lapex's own
    provenance, settings = Provenance(job), job.params.settings
    splits = records.read(job.input[0], "data")
    module = import_module(f"lapex.survey.experiments.{settings['method']}")
    arrays: records.Arrays = {}
    diverged = []
    for seed in job.params.seeds:
        try:
            found = module.run(Bench(splits.group(f"digits.{seed}"), seed, settings["estimator"]))
        except Diverged as error:
            diverged.append({"seed": seed, "step": None, "reason": str(error)})
            continue
        arrays |= records.grouped(seed, {k: np.asarray(v, np.float32) for k, v in found.items()})
    header = provenance.header(diverged=diverged)
    records.write(job.output[0], records.Record("experiment", header, arrays))
