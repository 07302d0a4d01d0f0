"""Prepares a regression problem: the thesis's split for every seed, or a fresh one for each."""

from lapex import records
from lapex.jobs.harness import Job
from lapex.jobs.provenance import recorded_params
from lapex.randomness import split_state
from lapex.registry import PROBLEMS, YARDSTICK


def prepare(job: Job) -> None:
    problem = job.wildcards.problem
    arrays: records.Arrays = {}
    split = PROBLEMS[problem].load()
    for seed in job.params.seeds:
        if problem.endswith("_resampled"):
            data = split(split_state(seed))
        else:
            data = split(seed) if problem == YARDSTICK else split()
        arrays |= records.grouped(seed, data)
    header = {"problem": problem} | recorded_params(job.params)
    records.write(job.output[0], records.Record("data", header, arrays))
