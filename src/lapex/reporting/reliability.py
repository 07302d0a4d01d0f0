"""A reliability diagram: how often a classifier is right, by how sure it is."""

import numpy as np
from matplotlib.axes import Axes

from lapex.records import Record
from lapex.reporting import style

LEAST_SHARE = 0.0015
"""Of the rows, in a bin that is drawn. A small table so loses none of its few mistakes."""


def draw_reliability(axes: Axes, tables: list[np.ndarray], run: Record) -> None:
    """`tables` are from `lapex.metrics.classification.reliability`, and are pooled."""
    pooled = np.sum(tables, 0)
    rows, confidence, right = pooled[:, pooled[0] > LEAST_SHARE * pooled[0].sum()]
    points, name = (100 * confidence / rows, 100 * right / rows), style.name_of(run)
    colour = style.colour(run.header["method"])
    axes.plot([0, 100], [0, 100], ":", color=style.INK, linewidth=1)
    axes.plot(*points, color=colour, linewidth=1, label=name, gid=name)
    axes.scatter(*points, s=3 + 60 * np.sqrt(rows / pooled[0].sum()), color=colour, linewidth=0)
