"""Draws one score with a row for each method: a dot for each seed, and a bar at their mean."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes

from lapex.report import style
from lapex.report.names import explorer_label, order

Row = tuple[str, str]
"""A method and its utility."""


def rows_of(scores: pd.DataFrame) -> list[Row]:
    return sorted({*zip(scores.method, scores.utility, strict=True)}, key=lambda row: order(*row))


def name_rows(axes: Axes, rows: Sequence[Row], size: float | None = None) -> None:
    label_rows(axes, [explorer_label(*row) for row in rows], size)


def label_rows(axes: Axes, labels: Sequence[str], size: float | None = None) -> None:
    axes.set_yticks(range(len(labels)), labels, fontsize=size)
    axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)
    axes.grid(axis="y", color="#ececec")


def draw_row(axes: Axes, place: int, values: pd.Series, name: str, colour: str) -> None:
    if len(values):
        axes.plot(values, [place] * len(values), "o", ms=4, alpha=0.5, c=colour, gid=name)
        axes.plot(values.mean(), place, "|", ms=13, mew=2, c=colour, gid=f"{name}, mean")


def draw_seeds(axes: Axes, scores: pd.DataFrame, rows: Sequence[Row]) -> None:
    """`scores` are of one metric on one problem."""
    name_rows(axes, rows)
    for place, (method, utility) in enumerate(rows):
        values = scores.value[(scores.method == method) & (scores.utility == utility)]
        draw_row(axes, place, values, explorer_label(method, utility), style.colour(method))
    if scores.empty:
        style.say_not_run(axes)


def draw_baseline(axes: Axes, value: float, name: str) -> None:
    axes.axvline(value, color=style.INK, linestyle="--", linewidth=1, gid=name, label=name)
