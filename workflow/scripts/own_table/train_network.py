"""Trains, on each split of a user's table, the network that MAP and the Laplace methods share."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline import hardware
from lapex.pipeline.job import stage_job
from lapex.pipeline.seeds import for_each_seed
from lapex.records import Record
from lapex.studies.own_table.cross_validation import read_splits
from lapex.studies.own_table.shared_training import train
from lapex.studies.own_table.specs import NetworkSpec

snakemake: Snakemake

with stage_job(snakemake, NetworkSpec) as job:
    hardware.use_cpu(job.threads)
    table, _, splits = read_splits(job, snakemake.input)
    # If a training fails, each method tries it again, and records its own failure.
    arrays = for_each_seed(job, lambda s: train(job.spec, table.subset(splits[s][0]), s))[0]
    records.write(
        snakemake.output[0], Record("trainings", dict(job.params), arrays), compress=False
    )
