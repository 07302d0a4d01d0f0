"""Times `Model.select` on a large pool. It imports nothing that a user of `select` wouldn't."""

from collections.abc import Iterator

import numpy as np
import torch

from lapex.api.fitting import fit
from lapex.pipeline.hardware import use_cpu
from lapex.studies.benchmark import timing
from lapex.studies.benchmark.specs import BenchmarkSpec
from lapex.studies.benchmark.timing import Measurement
from lapex.support.specs import Stored

PICKS, FEATURES, LABELLED = 64, 8, 500


def measure(sizes: BenchmarkSpec) -> Iterator[Measurement]:
    for method in sizes.selecting_methods:
        seconds, peak = timing.in_fresh_process(
            select_costs, sizes.stored(), method, torch.get_num_threads()
        )
        name = f"Selecting {PICKS} of {sizes.pool_rows:,} rows, {method}"
        detail = f"the default network, with {FEATURES} inputs and {LABELLED} labelled rows"
        yield Measurement(name, seconds, "seconds", detail)
        yield Measurement(name, peak, "GB at its peak", "with the imports and the fit")


def select_costs(stored: Stored, method: str, threads: int) -> tuple[float, float]:
    """Returns the median seconds, and the process's peak GB."""
    use_cpu(threads)
    sizes = BenchmarkSpec.from_stored(stored)
    pool = np.random.default_rng(0).normal(size=(sizes.pool_rows, FEATURES))
    x = pool[:LABELLED]
    model = fit(method, x, np.sin(x).sum(1), max_steps=sizes.training_steps)
    (seconds,) = timing.medians(max(1, sizes.repeats // 3), lambda: model.select(pool, PICKS))
    return seconds, timing.peak_gb()
