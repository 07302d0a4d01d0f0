"""Runs one of the survey's experiments on the digits, for each seed."""

from importlib import import_module

import numpy as np
from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline import hardware
from lapex.pipeline.job import stage_job
from lapex.pipeline.provenance import Provenance
from lapex.pipeline.seeds import for_each_seed
from lapex.records import Record
from lapex.studies.survey.experiments.base import ExperimentSetup
from lapex.studies.survey.specs import ExperimentSpec
from lapex.support.registry import BUILT_IN_METHODS, METHODS

snakemake: Snakemake

with stage_job(snakemake, ExperimentSpec) as job:
    hardware.use_cpu(job.threads)
    METHODS.update(BUILT_IN_METHODS)  # a plug-in of the same name isn't the experiment's subject
    provenance = Provenance(job)
    splits = records.read(snakemake.input[0], "data")
    experiment = import_module(f"lapex.studies.survey.experiments.{job.spec.method}")

    def one_seed(seed: int) -> records.Arrays:
        setup = ExperimentSetup(splits.group(f"digits.{seed}"), seed, job.spec.estimator)
        return {name: np.asarray(v, np.float32) for name, v in experiment.run(setup).items()}

    arrays, diverged = for_each_seed(job, one_seed)
    header = provenance.header(diverged=diverged)
    records.write(snakemake.output[0], Record("experiment", header, arrays))
