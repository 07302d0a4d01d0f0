"""Draws a predicted mean along x, with bands of two standard deviations on either side."""

import numpy as np
from matplotlib.axes import Axes

from lapex.records import Arrays


def draw_bands(axes: Axes, x: np.ndarray, moments: Arrays, colour: str) -> None:
    mean = moments["mean"]
    for name, variance, alpha in (
        ("total band", moments["aleatoric"] + moments["epistemic"], 0.22),
        ("aleatoric band", moments["aleatoric"], 0.4),
    ):
        band = mean - 2 * np.sqrt(variance), mean + 2 * np.sqrt(variance)
        axes.fill_between(x, *band, color=colour, alpha=alpha, linewidth=0, gid=name)
    axes.plot(x, mean, gid="mean", color=colour)
