"""Two interleaved half circles, for pictures of a classifier's uncertainty."""

import numpy as np
from sklearn.datasets import make_moons

from lapex.records import Arrays

POINTS, NOISE, SIDE = 200, 0.12, 24


def split(state: int) -> Arrays:
    x, y = make_moons(POINTS, noise=NOISE, random_state=state)
    grid = np.meshgrid(np.linspace(-2.5, 3.5, SIDE), np.linspace(-2.25, 2.75, SIDE))
    return {"x_train": x, "y_train": y, "x_grid": np.stack(grid, -1)}
