"""Draws each method's predictions on the simulated data, for Figures 3.5 and S.18."""

from itertools import chain

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from lapex.datasets.simulated import TRAINED_RANGES
from lapex.records import Record
from lapex.report import style
from lapex.report.bands import draw_bands

NO_DATA = "#f0f0f0"


def draw_predictions(figure: Figure, panels: list[Axes], runs: list[Record]) -> None:
    for axes, run in zip(panels, style.in_order(runs), strict=True):
        data, grid = run.group("data"), run.group("grid")
        x = data["x_grid"][:, 0]
        edges = [x[0], *chain(*TRAINED_RANGES), x[-1]]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            axes.axvspan(start, end, color=NO_DATA, linewidth=0, zorder=0)
        if grid:
            draw_bands(axes, x, grid, style.colour(run.header["method"]))
        style.dots(axes, data["x_test"][:, 0], data["y_test"], "test points", s=7, zorder=3)
        title = style.name_of(run) + ("" if grid else " (diverged)")
        axes.set(title=title, xlim=(x[0], x[-1]), ylim=(-16, 16), xticks=[-5, 0, 5])
    figure.supxlabel("Input x")
    figure.supylabel("Target y")
    colour = style.colour("laplace_full")  # a grey key would be taken for the grey ranges
    key = [
        Line2D([], [], color=colour, label="prediction"),
        Line2D([], [], color=style.INK, marker=".", linestyle="", label="test points"),
        Patch(color=NO_DATA, linewidth=0, label="no training data"),
        Patch(color=colour, alpha=0.55, linewidth=0, label="predicted noise, ± 2σ"),
        Patch(
            color=colour,
            alpha=0.22,
            linewidth=0,
            label="noise plus uncertainty in the weights",
        ),
    ]
    figure.legend(handles=key, loc="outside upper center", ncols=2)
