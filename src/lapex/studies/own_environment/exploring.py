"""Runs one explorer and seed of `explore`."""

from lapex.environments.any_gymnasium import AnyGymnasium
from lapex.exploration.explore import Exploration
from lapex.pipeline.resumable import Attempt
from lapex.randomness import stream_seed
from lapex.records import Record
from lapex.settings.exploration import SimulatorSettings


def explore(attempt: Attempt) -> list[Record]:
    settings, runtime = attempt.job.settings, attempt.runtime
    simulator = SimulatorSettings.parse(settings["simulator"])
    seed = stream_seed(runtime.seed, "environment")
    environment = AnyGymnasium(settings["problem"], simulator, seed)
    work = Exploration(settings, runtime, environment)
    reason, steps = attempt.run(work), work.buffer.size
    header = attempt.header("", diverged=attempt.divergences(reason, steps))
    return [Record("buffer", header, work.buffer.arrays() | {"ends": work.ends[:steps]})]
