"""The look that all figures share. Each method has one colour throughout."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import matplotlib
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from lapex.records import Arrays, Record
from lapex.report.names import explorer_label, order, own_colour
from lapex.support.registry import BASELINES, METHODS, TABLE_BASELINES

INK, FAINT, ACCENT = "#222222", "#c8c8c8", "#bb5566"
WIDTH = 6.0
"""A figure's width in inches. It fits a paper's column of text, and is still legible on a phone."""
WIDE = 10.0
"""The width of the figures of a user's own study, which set many panels side by side."""
SMALL_TEXT = 8.5
"""The smallest size of type in a figure, in points."""


class NothingToDraw(Exception):
    """Raised while drawing a figure that has no data. The message is shown in place of it."""


def use_style() -> None:
    sns.set_theme(style="ticks", context="paper", font_scale=1.05, font="DejaVu Sans")
    matplotlib.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    matplotlib.rcParams.update({"legend.frameon": False, "pdf.fonttype": 42})
    matplotlib.rcParams.update({"figure.labelsize": 10, "figure.titlesize": 10.5})
    matplotlib.rcParams.update({"xtick.major.size": 3, "ytick.major.size": 3})
    # Without a fixed height, each drawing measures all the ticks again to place a panel's title.
    matplotlib.rcParams["axes.titley"] = 1.0


def colour(method: str) -> str:
    """A method's colour. Plug-ins have none of their own, so they get the accent colour."""
    registries = METHODS, BASELINES, TABLE_BASELINES
    entry = next((registry[method] for registry in registries if method in registry), None)
    return (entry and entry.colour) or own_colour(method) or ACCENT


def subplots(
    rows: int, columns: int, height: float, width: float = WIDTH, **options: Any
) -> tuple[Figure, Any]:
    """A figure and a two-dimensional array of its axes. `height` is that of one row."""
    figure = Figure((width, rows * height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def panels(
    count: int, height: float, columns: int = 2, sharey: bool | str = True
) -> tuple[Figure, list[Axes]]:
    """A figure with `count` panels that share their x axis and, by default, their y axis."""
    columns = min(columns, count)
    figure, axes = subplots(ceil(count / columns), columns, height, sharex=True, sharey=sharey)
    for unused in axes.flat[count:]:
        unused.set_visible(False)
    for lowest in axes.flat[count - columns : count]:
        lowest.tick_params(labelbottom=True)
    return figure, list(axes.flat[:count])


def line(axes: Axes, x: Any, y: Any, name: str, colour: str = INK, **options: Any) -> None:
    """Draw a line, which the figure's CSV lists as the series `name`."""
    sns.lineplot(x=x, y=y, gid=name, color=colour, errorbar=None, ax=axes, **options)


def dots(axes: Axes, x: Any, y: Any, name: str, colour: str = INK, **options: Any) -> None:
    """Draw a scatter plot, which the figure's CSV lists as the series `name`."""
    sns.scatterplot(x=x, y=y, gid=name, color=colour, linewidth=0, ax=axes, **options)


def key_above(figure: Figure, axes: Axes, columns: int) -> None:
    """Put the legend of one panel above all the panels."""
    handles, names = axes.get_legend_handles_labels()
    figure.legend(handles, names, loc="outside upper center", ncols=columns, columnspacing=1.2)


def say_not_run(axes: Axes) -> None:
    axes.text(0.5, 0.5, "Not run", ha="center", transform=axes.transAxes)


def use_log_scale(axes: Axes, which: str) -> None:
    """Make the "x" or the "y" axis logarithmic, with plain numbers at 1, 2 and 5 of each decade.

    If what is already drawn spans more than three decades, only their starts get a number. If it
    spans less than one, the numbers are evenly spaced.
    """
    axes.set(**{f"{which}scale": "log"})
    axis = getattr(axes, f"{which}axis")
    low, high = axis.get_data_interval()
    if 0 < high < 8 * low:
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5]))
    else:
        axis.set_major_locator(LogLocator(subs=(1,) if 0 < 1000 * low < high else (1, 2, 5)))
    axis.set_major_formatter("{x:,g}")
    axis.set_minor_formatter(NullFormatter())


def in_order(runs: Sequence[Record]) -> list[Record]:
    return sorted(runs, key=lambda run: order(run.header["method"], run.header["utility"]))


def name_of(run: Record) -> str:
    utility = run.header["utility"] if run.header["method"] != "sac" else ""
    return explorer_label(run.header["method"], utility)


def by_seed(run: Record) -> Iterator[Arrays]:
    """A run's arrays for each seed, leaving out the seeds that diverged."""
    return filter(None, map(run.group, run.header["seeds"]))
