"""Sparsification curves, which Figures B.1, B.2 and B.3 share."""

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lapex.metrics.sparsification import sparsification_curves
from lapex.records import Record
from lapex.reporting import style


def draw_curves(axes: Axes, curves: list[np.ndarray], run: Record, title: str) -> None:
    """The mean over `curves`, each (2, points): by uncertainty, and the oracle's."""
    axes.set_title(title, fontsize=9)
    if not curves:
        axes.text(0.5, 0.5, "diverged", ha="center", transform=axes.transAxes)
        return
    model, oracle = np.mean(curves, axis=0)
    removed, colour = (
        np.linspace(0, 1, len(model), endpoint=False),
        style.colour(run.header["method"]),
    )
    axes.fill_between(removed, oracle, model, color=colour, alpha=0.2, linewidth=0)
    sns.lineplot(x=removed, y=model, color=colour, gid="by uncertainty", errorbar=None, ax=axes)
    sns.lineplot(
        x=removed, y=oracle, color=style.INK, linestyle="--", gid="by error", errorbar=None, ax=axes
    )


def label_axes(figure: Figure) -> None:
    figure.supxlabel(
        "Share of points removed: most uncertain first (solid), or largest error first (dashed)",
        fontsize=10,
    )
    figure.supylabel("Mean absolute error of the rest", fontsize=10)


def regression_curves(runs: list[Record]) -> Figure:
    figure, panels = style.panels(len(runs), height=2.6)
    for axes, run in zip(panels, style.in_order(runs), strict=True):
        curves = [
            np.array(
                sparsification_curves(abs(s["y_test"] - s["mean"]), s["aleatoric"] + s["epistemic"])
            )
            for s in style.by_seed(run)
        ]
        draw_curves(axes, curves, run, style.name_of(run))
    label_axes(figure)
    return figure
