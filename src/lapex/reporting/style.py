"""The look that all figures share. Each method has one colour throughout."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import matplotlib
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lapex.records import Record
from lapex.reporting.names import explorer_label, order

# From Okabe and Ito's and Paul Tol's colour-blind-safe palettes.
COLOURS = {
    "map": "#7f7f7f",
    "ensemble": "#0072b2",
    "dropout": "#e69f00",
    "laplace_full": "#009e73",
    "laplace_last": "#cc79a7",
    "laplace_subnet": "#d55e00",
    "laplace_full_mc": "#117733",
    "laplace_last_mc": "#aa4499",
    "laplace_subnet_mc": "#44aa99",
    # The survey's other methods are shades of their family's colour.
    "hmc": "#332288",
    "sghmc": "#5544aa",
    "sgld": "#8877cc",
    "mean_field_vi": "#b37700",
    "variational_dropout": "#cc9933",
    "subspace": "#8c6010",
    "rank1_bnn": "#d9b24c",
    "swa": "#cc6677",
    "swag": "#aa3355",
    "multi_swa": "#dd8899",
    "multi_swag": "#882255",
    "dropout_ensemble": "#2288cc",
    "hyper_ensemble": "#004488",
    "batch_ensemble": "#56b4e9",
    "snapshot_ensemble": "#6699cc",
    "fge": "#33a0c0",
    "duq": "#555555",
    "ddu": "#3b3b3b",
    "random": "#222222",
    "correlated": "#8c8c8c",
    "sac": "#999933",
}
INK, FAINT, ACCENT = "#222222", "#c8c8c8", "#bb5566"
WIDTH = 10.0
"""Of every figure, in inches."""


def use_style() -> None:
    sns.set_theme(style="ticks", context="paper", font_scale=1.1, font="DejaVu Sans")
    matplotlib.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    matplotlib.rcParams.update({"legend.frameon": False, "pdf.fonttype": 42})


def colour(method: str) -> str:
    """A method that was added without a colour of its own is drawn in the accent."""
    return COLOURS.get(method, ACCENT)


def subplots(rows: int, columns: int, height: float, **options: Any) -> tuple[Figure, Any]:
    """A figure and its axes, always as a two-dimensional array. `height` is one row's."""
    figure = Figure((WIDTH, rows * height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def panels(count: int, height: float, columns: int = 3) -> tuple[Figure, list[Axes]]:
    """`count` panels with shared axes."""
    columns = min(columns, count)
    figure, axes = subplots(ceil(count / columns), columns, height, sharex=True, sharey=True)
    for unused in axes.flat[count:]:
        unused.set_visible(False)
    return figure, list(axes.flat[:count])


def in_order(runs: Sequence[Record]) -> list[Record]:
    return sorted(runs, key=lambda run: order(run.header["method"], run.header["utility"]))


def name_of(run: Record) -> str:
    utility = run.header["utility"] if run.header["method"] != "sac" else ""
    return explorer_label(run.header["method"], utility)


def by_seed(run: Record) -> Iterator[dict[str, Any]]:
    """The test predictions of each of a regression run's seeds that didn't diverge."""
    return filter(None, map(run.group, run.header["seeds"]))


def message(text: str) -> Figure:
    """What stands in for a figure that has nothing to draw."""
    figure = Figure((WIDTH, 0.7))
    figure.text(0.5, 0.5, text, ha="center", va="center", fontsize=13, color="#555555")
    return figure
