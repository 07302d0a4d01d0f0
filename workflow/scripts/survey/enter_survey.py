"""Tunes and scores one entry of the leaderboard on each problem and seed."""

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.pipeline.job import stage_job
from lapex.pipeline.provenance import digest
from lapex.pipeline.resumable import Attempt, run_resumably
from lapex.records import Record
from lapex.studies.survey.entry import LeaderboardEntry
from lapex.studies.survey.specs import EntrySpec

snakemake: Snakemake

with stage_job(snakemake, EntrySpec) as job:
    splits = records.read(snakemake.input[0], "data")

    def score_entry(attempt: Attempt) -> list[Record]:
        entry = LeaderboardEntry(job.spec, job.seeds, splits)
        attempt.run(entry)
        results, diverged, arrays = entry.results()
        return [Record("survey", attempt.header("", results=results, diverged=diverged), arrays)]

    (record,) = run_resumably(job, "survey", score_entry, digest(job.seeds, splits.arrays))
    records.write(snakemake.output[0], record)
