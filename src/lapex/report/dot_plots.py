"""Draws one score with a row for each method: a dot for each seed, and a bar at their mean."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lapex.report import style
from lapex.report.names import explorer_label, order
from lapex.support.setting_types import split_explorer

Row = tuple[str, str]
"""A method and its utility."""
ROW_LINES = "#ececec"
THESIS_MARK: dict[str, Any] = {"marker": "D", "ms": 5.5, "mfc": "none", "mec": style.INK, "ls": ""}


def rows_of(scores: pd.DataFrame) -> list[Row]:
    return sorted({*zip(scores.method, scores.utility, strict=True)}, key=lambda row: order(*row))


def name_rows(axes: Axes, rows: Sequence[Row], size: float | None = None) -> None:
    label_rows(axes, [explorer_label(*row) for row in rows], size)


def label_rows(axes: Axes, labels: Sequence[str], size: float | None = None) -> None:
    axes.set_yticks(range(len(labels)), labels, fontsize=size, linespacing=0.95)
    axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)
    axes.grid(axis="y", color=ROW_LINES)


def draw_row(axes: Axes, place: int, values: pd.Series, name: str, colour: str) -> None:
    if len(values):
        axes.plot(values, [place] * len(values), "o", ms=4, alpha=0.5, c=colour, gid=name)
        axes.plot(values.mean(), place, "|", ms=13, mew=2, c=colour, gid=f"{name}, mean")


def draw_seeds(axes: Axes, scores: pd.DataFrame, rows: Sequence[Row]) -> None:
    """`scores` are of one metric on one problem."""
    label_rows(axes, [explorer_label(*row).replace(" · ", "\n") for row in rows])
    for place, (method, utility) in enumerate(rows):
        values = scores.value[(scores.method == method) & (scores.utility == utility)]
        draw_row(axes, place, values, explorer_label(method, utility), style.colour(method))
    if scores.empty:
        style.say_not_run(axes)


def draw_thesis(axes: Axes, values: pd.Series, rows: Sequence[Row]) -> None:
    """Mark the thesis's value in each row that has one. `values` are indexed by explorer."""
    by_row = {split_explorer(name): value for name, value in values.items()}
    places = [place for place, row in enumerate(rows) if row in by_row]
    axes.plot([by_row[rows[place]] for place in places], places, gid="The thesis", **THESIS_MARK)


def add_key_with_thesis(figure: Figure) -> None:
    key = [
        Line2D([], [], marker="o", ms=4, alpha=0.5, ls="", color="grey", label="One of our runs"),
        Line2D([], [], marker="|", ms=13, mew=2, ls="", color="grey", label="Our mean"),
        Line2D([], [], label="The thesis", **THESIS_MARK),
    ]
    figure.legend(handles=key, loc="outside upper center", ncols=3, handletextpad=0.1)


def draw_baseline(axes: Axes, value: float, name: str) -> None:
    axes.axvline(value, color=style.INK, linestyle="--", linewidth=1, gid=name, label=name)
