"""The figure of predictions against observations, for the best network and the best baseline."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lapex.report import style
from lapex.report.names import label, order
from lapex.studies.own_table.verdict import Ranking

DRAWN_ROWS, LABELLED_CLASSES = 150, 15


def as_text(name: str) -> str:
    """Matplotlib would read what stands between two dollar signs as mathematics."""
    return name.replace("$", r"\$")


def _leading_methods(scores: pd.DataFrame) -> list[str]:
    ranking = Ranking.of(scores, 0)
    return [*ranking.networks[:1], *ranking.baselines[:1]]


def _against_observed(axes: Axes, rows: pd.DataFrame, method: str, is_logged: bool) -> None:
    rows = rows[rows.method == method]
    rows, colour = rows.sample(min(len(rows), DRAWN_ROWS), random_state=0), style.colour(method)
    axes.vlines(rows.observed, rows.low, rows.high, colour, alpha=0.25, lw=1, gid="95% interval")
    axes.plot(rows.observed, rows["mean"], "o", ms=3, color=colour, gid=method)
    ends = [rows.observed.min(), rows.observed.max()]
    axes.plot(ends, ends, ":", color=style.INK, linewidth=1)
    target = as_text(rows.target.iloc[0])
    axes.set(xlabel=f"Observed {target}", ylabel=f"Predicted {target}", title=label(method))
    if is_logged:
        style.use_log_scale(axes, "x")
        style.use_log_scale(axes, "y")


def _widths(axes: Axes, rows: pd.DataFrame, target: str, is_logged: bool) -> None:
    methods = sorted(rows.method.unique(), key=order)
    for place, method in enumerate(methods):
        widths = (rows.high - rows.low)[rows.method == method].quantile([0.05, 0.5, 0.95])
        axes.plot(widths, [place] * 3, "o-", markevery=[1], color=style.colour(method), gid=method)
    axes.set_yticks(range(len(methods)), map(label, methods))
    axes.invert_yaxis()
    axes.set(title="Width of the 95% intervals", xlabel=f"In units of {as_text(target)}")
    if is_logged:
        style.use_log_scale(axes, "x")
    else:
        axes.set_xlim(left=0)


def of_regression(rows: pd.DataFrame, scores: pd.DataFrame, logged: dict[str, bool]) -> Figure:
    """`rows` are the held-out predictions of the main splits, and `logged` has each target."""
    figure, grid = style.subplots(len(logged), 3, 3.3, style.WIDE)
    for (*panels, last), (target, is_logged) in zip(grid, logged.items(), strict=True):
        own, methods = (
            rows[rows.target == target],
            _leading_methods(scores[scores.problem == target]),
        )
        panels[1].sharey(panels[0])
        for axes, method in zip(panels, methods, strict=False):
            _against_observed(axes, own, method, is_logged)
        for axes in panels[len(methods) :]:
            axes.set_visible(False)
        _widths(last, own, target, is_logged)
    return figure


def of_classes(rows: pd.DataFrame, scores: pd.DataFrame, classes: list[str]) -> Figure:
    methods = _leading_methods(scores)
    figure, (panels,) = style.subplots(1, max(1, len(methods)), 4.2, style.WIDE)
    for axes, method in zip(panels, methods, strict=False):
        own = rows[rows.method == method]
        shares = 100 * pd.crosstab(own.observed, own.predicted, normalize="index")
        shares = shares.reindex(index=classes, columns=classes, fill_value=0)
        mesh = axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=100, gid=method)
        for axis in (axes.xaxis, axes.yaxis):
            if len(classes) <= LABELLED_CLASSES:
                axis.set_ticks(np.arange(len(classes)) + 0.5, map(as_text, classes))
            else:
                axis.set_major_locator(MaxNLocator(integer=True))
        axes.tick_params("x", labelrotation=45)
        axes.set(title=label(method), xlabel="Predicted", ylabel="Observed", ylim=(len(classes), 0))
        figure.colorbar(mesh, ax=axes, label="Share of the observed class, %")
    return figure
