"""Prepares the survey's problems, with a new split for each seed."""

import numpy as np

from lapex import records
from lapex.datasets import boston, digits, moons, simulated
from lapex.support.randomness import split_state

VALIDATION_SHARE, GRID_STRIDE = 0.2, 3


def _with_validation(data: records.Arrays, state: int) -> records.Arrays:
    order = np.random.default_rng(state).permutation(len(data["x_train"]))
    cut = round(VALIDATION_SHARE * len(order))
    return data | {
        f"{axis}_{name}": data[f"{axis}_train"][rows]
        for name, rows in (("validation", order[:cut]), ("train", order[cut:]))
        for axis in "xy"
    }


def splits(seed: int, digit_rows: int) -> dict[str, records.Arrays]:
    state = split_state(seed)
    synthetic = _with_validation(simulated.split(state), state)
    return {
        "simulated": synthetic | {"x_grid": synthetic["x_grid"][::GRID_STRIDE]},
        "boston": _with_validation(boston.split(state), state),
        "digits": digits.split(state, digit_rows),
        "moons": moons.split(state),
    }
