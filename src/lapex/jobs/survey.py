"""Runs one entry of the survey's leaderboard on each problem and seed."""

from functools import partial

from lapex import records
from lapex.jobs.harness import Job
from lapex.jobs.provenance import digest
from lapex.jobs.resumable import Attempt, run_resumably
from lapex.records import Record
from lapex.survey.entry import Entry


def enter(job: Job) -> None:
    splits = records.read(job.input[0], "data")
    run_resumably(job, "survey", partial(_enter, splits), digest(job.params.seeds, splits.arrays))


def _enter(splits: Record, attempt: Attempt) -> list[Record]:
    work = Entry(attempt.job.params.settings, attempt.job.params.seeds, splits)
    attempt.run(work)
    results, diverged, arrays = work.results()
    return [Record("survey", attempt.header("", results=results, diverged=diverged), arrays)]
