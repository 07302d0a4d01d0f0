from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import style
from lapex.studies.survey import plots

TITLE = "Calibration against width"
CAPTION = (
    "Below, a fifth of the training labels are changed to another class, and the test labels are "
    "true. The ensemble has three members. Lines are means, and bands span the seeds. Look at "
    "whether the calibration error (ECE) rises again as the network widens."
)
READS = plots.experiment("width")


def draw(runs: list[Record]) -> Figure:
    seeds = plots.seeds_of(runs)
    figure, grid = style.subplots(2, 3, 2.7, sharex=True)
    for row, labels in zip(grid, ("true", "corrupted"), strict=True):
        for axes, (metric, name) in zip(row, plots.METRICS.items(), strict=True):
            plots.curves(axes, seeds, "widths", f"{labels}.{metric}")
            axes.set_xscale("log", base=2)
            axes.xaxis.set_major_formatter("{x:g}")
            axes.set(title=f"{labels.title()} labels", ylabel=name)
    figure.supxlabel("Units in each hidden layer", fontsize=10)
    grid[0, 0].legend()
    return figure
