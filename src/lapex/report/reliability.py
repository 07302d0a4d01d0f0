"""Draws a reliability diagram, which plots a classifier's accuracy against its confidence."""

import numpy as np
from matplotlib.axes import Axes

from lapex.records import Record
from lapex.report import style

LEAST_SHARE = 0.0015
"""Bins with a smaller share of the rows aren't drawn. A small table loses no bin this way."""


def draw_reliability(axes: Axes, tables: list[np.ndarray], run: Record) -> None:
    """Pool the `tables` from `lapex.metrics.classification.reliability`, and draw the result."""
    pooled = np.sum(tables, 0)
    rows, confidence, correct = pooled[:, pooled[0] > LEAST_SHARE * pooled[0].sum()]
    points, name = (100 * confidence / rows, 100 * correct / rows), style.name_of(run)
    colour = style.colour(run.header["method"])
    axes.plot([0, 100], [0, 100], ":", color=style.INK, linewidth=1)
    axes.plot(*points, color=colour, linewidth=1, label=name, gid=name)
    axes.scatter(*points, s=3 + 60 * np.sqrt(rows / pooled[0].sum()), color=colour, linewidth=0)
