"""Tunes and scores one entry of the leaderboard on each problem and seed."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.pipeline.provenance import digest
from lapex.pipeline.resumable import Attempt, run_resumably
from lapex.records import Record
from lapex.studies.survey.entry import Entry

snakemake: Snakemake

with stage_job(snakemake) as job:
    splits = records.read(snakemake.input[0], "data")

    def compete(attempt: Attempt) -> list[Record]:
        entry = Entry(job.settings, job.seeds, splits)
        attempt.run(entry)
        results, diverged, arrays = entry.results()
        return [Record("survey", attempt.header("", results=results, diverged=diverged), arrays)]

    (record,) = run_resumably(job, "survey", compete, digest(job.seeds, splits.arrays))
    records.write(snakemake.output[0], record)
