"""Scores the saved predictions of each seed that didn't diverge."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.pipeline.provenance import Provenance
from lapex.records import Record
from lapex.studies.regression.metrics import score

snakemake: Snakemake

with stage_job(snakemake) as job:
    provenance = Provenance(job)
    predictions = records.read(snakemake.input[0], "predictions")
    finished = filter(predictions.group, job.seeds)
    scores = {seed: score(job.settings["problem"], predictions.group(seed)) for seed in finished}
    origin, diverged = predictions.header["origin"], predictions.header["diverged"]
    header = provenance.header(origin, scores=scores, diverged=diverged)
    records.write(snakemake.output[0], Record("metrics", header))
