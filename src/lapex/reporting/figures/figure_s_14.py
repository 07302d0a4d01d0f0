"""Sweeps of the posterior's temperature and the prior's scale."""

from matplotlib.figure import Figure

from lapex.records import Record
from lapex.reporting import style, survey_plots

OPTIONS = {"temperature": "Temperature", "prior_scale": "Prior scale"}


def draw(runs: list[Record]) -> Figure:
    if not (seeds := survey_plots.seeds_of(runs)):
        return style.message("Diverged")
    figure, grid = style.subplots(2, 2, 2.7, sharex="col")
    for row, metric in zip(grid, ("nll", "ece"), strict=True):
        for axes, (option, name) in zip(row, OPTIONS.items(), strict=True):
            survey_plots.curves(axes, seeds, option, f"{option}.{metric}")
            axes.axvline(1, linestyle=":", color=style.INK, linewidth=1)
            axes.set(xscale="log", xlabel=name, ylabel=survey_plots.METRICS[metric])
    grid[0, 0].legend()
    return figure
