"""Accuracy and calibration against the network's width, with true and corrupted labels."""

from matplotlib.figure import Figure

from lapex.records import Record
from lapex.reporting import style, survey_plots


def draw(runs: list[Record]) -> Figure:
    if not (seeds := survey_plots.seeds_of(runs)):
        return style.message("Diverged")
    figure, grid = style.subplots(2, 3, 2.7, sharex=True)
    for row, labels in zip(grid, ("true", "corrupted"), strict=True):
        for axes, (metric, name) in zip(row, survey_plots.METRICS.items(), strict=True):
            survey_plots.curves(axes, seeds, "widths", f"{labels}.{metric}")
            axes.set_xscale("log", base=2)
            axes.xaxis.set_major_formatter("{x:g}")
            axes.set(title=f"{labels.title()} labels", ylabel=name)
    figure.supxlabel("Units in each hidden layer", fontsize=10)
    grid[0, 0].legend()
    return figure
