"""Trains one method on one regression problem for each seed, and saves what it scores."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline import hardware
from lapex.pipeline.job import stage_job
from lapex.pipeline.provenance import Provenance, digest
from lapex.records import Record
from lapex.studies.regression.metrics import score
from lapex.studies.regression.specs import TrainingSpec
from lapex.studies.regression.training import train_and_predict

snakemake: Snakemake

with stage_job(snakemake, TrainingSpec) as job:
    hardware.use_cpu(job.threads)
    provenance = Provenance(job)
    splits = records.read(snakemake.input[0], "data")
    arrays, diverged = train_and_predict(job, splits)
    header = provenance.header(digest(None, arrays), diverged=diverged)
    predictions = Record("predictions", header, arrays)
    finished = filter(predictions.group, job.seeds)
    scores = {seed: score(job.spec.problem, predictions.group(seed)) for seed in finished}
    records.write(snakemake.output.predictions, predictions)
    # The job's time is counted once, in its predictions.
    untimed = header | {"seconds": 0, "processor_seconds": 0}
    records.write(snakemake.output.metrics, Record("metrics", untimed | {"scores": scores}))
