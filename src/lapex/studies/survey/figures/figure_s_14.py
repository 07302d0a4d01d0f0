from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import style
from lapex.studies.survey import plots

TITLE = "Temperature and prior scale"
CAPTION = (
    "The dotted line is the untempered posterior, or the untuned prior, which for Laplace is the "
    "evidence's. A minimum to its left in temperature is the cold posterior effect. These are test "
    "scores, and they choose nothing."
)
READS = plots.experiment("sweeps")
OPTIONS = {"temperature": "Temperature", "prior_scale": "Prior scale"}


def draw(runs: list[Record]) -> Figure:
    seeds = plots.seeds_of(runs)
    figure, grid = style.subplots(2, 2, 2.3, sharex="col")
    for row, metric in zip(grid, ("nll", "ece"), strict=True):
        for axes, (option, name) in zip(row, OPTIONS.items(), strict=True):
            plots.curves(axes, seeds, option, f"{option}.{metric}")
            axes.axvline(1, linestyle=":", color=style.INK, linewidth=1)
            axes.set(xscale="log", xlabel=name, ylabel=plots.METRICS[metric])
    style.key_above(figure, grid[0, 0], columns=3)
    return figure
