"""Prepares the survey's problems, with a new split for each seed."""

import numpy as np

from lapex import records
from lapex.datasets import boston, digits, moons, simulated
from lapex.jobs.harness import Job
from lapex.jobs.provenance import recorded_params
from lapex.randomness import split_state

VALIDATION_SHARE, GRID_STRIDE = 0.2, 3


def _with_validation(data: records.Arrays, state: int) -> records.Arrays:
    order = np.random.default_rng(state).permutation(len(data["x_train"]))
    cut = round(VALIDATION_SHARE * len(order))
    return data | {
        f"{axis}_{name}": data[f"{axis}_train"][rows]
        for name, rows in (("validation", order[:cut]), ("train", order[cut:]))
        for axis in "xy"
    }


def prepare(job: Job) -> None:
    arrays: records.Arrays = {}
    for seed in job.params.seeds:
        state = split_state(seed)
        line = _with_validation(simulated.split(state), state)
        problems = {
            "simulated": line | {"x_grid": line["x_grid"][::GRID_STRIDE]},
            "boston": _with_validation(boston.split(state), state),
            "digits": digits.split(state, job.params.digit_rows),
            "moons": moons.split(state),
        }
        for name, data in problems.items():
            arrays |= records.grouped(f"{name}.{seed}", data)
    record = records.Record("data", recorded_params(job.params), arrays)
    records.write(job.output[0], record, compress=False)
