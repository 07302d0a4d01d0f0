"""The loop of every job that fits and predicts once for each seed."""

from collections.abc import Callable

from lapex import records
from lapex.pipeline.divergence import Divergence
from lapex.pipeline.job import Job
from lapex.pipeline.progress import Progress
from lapex.records import Arrays
from lapex.support.errors import Diverged
from lapex.support.loops import Loops
from lapex.support.specs import Spec


def for_each_seed(
    job: Job[Spec], fit_and_predict: Callable[[int], Arrays]
) -> tuple[Arrays, list[Divergence]]:
    """Returns the arrays, named `<seed>.<name>`, and a list of the seeds that diverged."""
    arrays: Arrays = {}
    diverged: list[Divergence] = []
    progress = Progress(job.expected_seconds)
    loops = Loops(lambda: progress.report(loops))
    for index in loops.range("seeds", len(job.seeds)):
        seed = job.seeds[index]
        try:
            arrays |= records.grouped(seed, fit_and_predict(seed))
        except Diverged as error:
            diverged.append({"seed": seed, "step": None, "reason": str(error)})
    return arrays, diverged
