"""A reliability diagram: how often a classifier is right, by how sure it is."""

import numpy as np
from matplotlib.axes import Axes

from lapex.records import Record
from lapex.reporting import style

FEWEST_ROWS = 5
"""In a bin that is drawn."""


def draw_reliability(axes: Axes, tables: list[np.ndarray], run: Record) -> None:
    """`tables` are from `lapex.metrics.classification.reliability`, and are pooled."""
    pooled = np.sum(tables, 0)
    rows, confidence, right = pooled[:, pooled[0] >= FEWEST_ROWS]
    points, name = (100 * confidence / rows, 100 * right / rows), style.name_of(run)
    colour = style.colour(run.header["method"])
    axes.plot([0, 100], [0, 100], ":", color=style.INK, linewidth=1)
    axes.plot(*points, color=colour, linewidth=1, label=name, gid=name)
    axes.scatter(*points, s=3 + 60 * np.sqrt(rows / pooled[0].sum()), color=colour, linewidth=0)
