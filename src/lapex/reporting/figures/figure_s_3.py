"""AntMaze's coverage curves."""

import numpy as np
from matplotlib.figure import Figure

from lapex.records import Record
from lapex.reporting import scores
from lapex.reporting.learning_curves import by_utility

POINTS = 60


def draw(runs: list[Record]) -> Figure:
    header = runs[0].header
    steps = np.linspace(1, header["settings"]["schedule"]["steps"], POINTS).astype(int).tolist()
    return by_utility(scores.gather(runs, {header["scale"]: steps}), "coverage", "Maze covered, %")
