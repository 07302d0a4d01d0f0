"""Runs one exploration seed."""

import numpy as np

from lapex.pipeline.provenance import digest
from lapex.pipeline.resumable import Attempt
from lapex.records import Record
from lapex.rl.explore import Exploration
from lapex.rl.specs import ExplorationSpec
from lapex.support.loops import Loops
from lapex.support.runtime import Runtime
from lapex.support.stopwatch import Stopwatch


def explore(attempt: Attempt[ExplorationSpec]) -> list[Record]:
    """Returns a compact record of the run, and its buffer of transitions."""
    work = Exploration(attempt.job.spec, attempt.runtime)
    reason = attempt.run(work)
    steps, environment = work.buffer.size, work.environment
    arrays = {"ends": work.ends[:steps], "snapshot_steps": np.array(list(work.snapshots), int)}
    for name in next(iter(work.snapshots.values()), {}):
        arrays[name] = np.array([s[name] for s in work.snapshots.values()], np.float32)
    if environment.cells and steps:
        positions = work.poses[:steps, :2]
        episodes = np.split(work.poses[:steps], np.flatnonzero(work.ends[: steps - 1]) + 1)
        widest = max(episodes, key=lambda poses: environment.coverage(poses[:, :2])[-1])
        arrays["coverage"] = environment.coverage(positions)
        # These are only drawn, so half precision is enough.
        arrays |= {"positions": positions.astype(np.float16), "poses": widest.astype(np.float16)}
    origin = digest(None, work.buffer.arrays())
    header = attempt.header(origin, diverged=attempt.divergences(reason, steps))
    return [Record("exploration", header, arrays), Record("buffer", header, work.buffer.arrays())]


class TimedExploration(Exploration):
    """An exploration that counts its processor time, which other jobs hardly affect."""

    saved = (*Exploration.saved, "stopwatch")

    def __init__(self, spec: ExplorationSpec, runtime: Runtime) -> None:
        super().__init__(spec, runtime)
        self.stopwatch = Stopwatch(runtime.device)

    def run(self, loops: Loops) -> None:
        with self.stopwatch.running():
            super().run(loops)


def explore_variant(attempt: Attempt[ExplorationSpec]) -> list[Record]:
    """Returns a record of what the run reached and cost. A variant's buffer isn't kept."""
    work = TimedExploration(attempt.job.spec, attempt.runtime)
    reason = attempt.run(work)
    steps = work.buffer.size
    positions = work.poses[:steps, :2]
    arrays = {
        "ends": work.ends[:steps],
        "coverage": work.environment.coverage(positions),
        "highest_position": np.maximum.accumulate(positions[:, 0]).astype(np.float32),
    }
    header = attempt.header(
        digest(None, work.buffer.arrays()),
        diverged=attempt.divergences(reason, steps),
        processor_seconds=round(work.stopwatch.seconds, 2),
    )
    return [Record("variant", header, arrays)]
