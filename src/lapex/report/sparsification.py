"""Sparsification curves, which Figures B.1, B.2 and B.3 share."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lapex.metrics.sparsification import sparsification_curves
from lapex.records import Record
from lapex.report import style

CAPTION = (
    "The error that remains as test points are removed, as a mean over seeds. The solid line "
    "removes the most uncertain points first, and the dashed line those with the largest errors. "
    "The area between them is the AUSE. It is small if a method's uncertainty ranks its errors "
    "well."
)


def draw_curves(axes: Axes, curves: list[Any], run: Record, title: str) -> None:
    """Draw the mean of `curves`. Each is a pair: sorted by uncertainty, and by true error."""
    axes.set_title(title, fontsize=9)
    if not curves:
        axes.text(0.5, 0.5, "diverged", ha="center", transform=axes.transAxes)
        return
    model, oracle = np.mean(curves, axis=0)
    removed = np.linspace(0, 1, len(model), endpoint=False)
    colour = style.colour(run.header["method"])
    axes.fill_between(removed, oracle, model, color=colour, alpha=0.2, linewidth=0)
    style.line(axes, removed, model, "by uncertainty", colour)
    style.line(axes, removed, oracle, "by error", linestyle="--")


def label_axes(figure: Figure, unit: str) -> None:
    figure.supxlabel("Share of the points removed")
    figure.supylabel(f"Mean absolute error of the rest, {unit}")


def regression_curves(runs: list[Record]) -> Figure:
    figure, panels = style.panels(len(runs), height=1.8)
    for axes, run in zip(panels, style.in_order(runs), strict=True):
        curves = []
        for saved in style.by_seed(run):
            errors = abs(saved["y_test"] - saved["mean"])
            curves.append(sparsification_curves(errors, saved["aleatoric"] + saved["epistemic"]))
        draw_curves(axes, curves, run, style.name_of(run))
    is_boston = runs[0].header["problem"] == "boston"
    label_axes(figure, "$1,000s" if is_boston else "in units of y")
    return figure
