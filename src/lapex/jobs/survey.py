"""Runs one entry of the survey's leaderboard on each problem and seed."""

from typing import Any

import numpy as np

from lapex import records
from lapex.errors import Diverged
from lapex.jobs import hardware
from lapex.jobs.harness import Job
from lapex.jobs.progress import Progress
from lapex.jobs.provenance import Provenance
from lapex.loops import Loops
from lapex.survey.leaderboard import compete, picture


def enter(job: Job) -> None:
    hardware.use_cpu(job.threads)
    provenance, progress = Provenance(job), Progress(job.resources.expected_s)
    splits, settings = records.read(job.input[0], "data"), job.params.settings
    rounds = [
        (problem, seed)
        for problem in settings["candidates"]
        for seed in job.params.seeds[: 1 if problem == "moons" else None]
    ]
    arrays: records.Arrays = {}
    results: list[dict[str, Any]] = []
    diverged = []
    loops = Loops(lambda: progress.report(loops))
    for problem, seed in (rounds[index] for index in loops.range("rounds", len(rounds))):
        who, name = {"problem": problem, "seed": seed}, f"{problem}.{seed}"
        try:
            result = (picture if problem == "moons" else compete)(
                settings["method"], splits.group(name), seed, settings["candidates"][problem]
            )
        except Diverged as error:
            diverged.append(who | {"step": None, "reason": str(error)})
            continue
        results.append(who | {"scores": result.scores, "chosen": result.chosen})
        arrays |= records.grouped(name, {k: v.astype(np.float32) for k, v in result.arrays.items()})
    header = provenance.header(results=results, diverged=diverged)
    records.write(job.output[0], records.Record("survey", header, arrays))
