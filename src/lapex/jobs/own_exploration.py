"""Runs one explorer and seed of `explore`."""

from lapex.environments.any_gymnasium import AnyGymnasium
from lapex.exploration.explore import Exploration
from lapex.jobs.harness import Job
from lapex.jobs.resumable import Attempt, run_resumably
from lapex.randomness import stream_seed
from lapex.records import Record
from lapex.settings.exploration import SimulatorSettings


def explore(job: Job) -> None:
    run_resumably(job, "exploration", _explore)


def _explore(attempt: Attempt) -> list[Record]:
    settings, runtime = attempt.job.params.settings, attempt.runtime
    simulator = SimulatorSettings.parse(settings["simulator"])
    environment = AnyGymnasium(
        settings["problem"], simulator, stream_seed(runtime.seed, "environment")
    )
    work = Exploration(settings, runtime, environment)
    reason, steps = attempt.run(work), work.buffer.size
    header = attempt.header("", diverged=attempt.divergences(reason, steps))
    return [Record("buffer", header, work.buffer.arrays() | {"ends": work.ends[:steps]})]
