from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import style
from lapex.studies.survey import plots

TITLE = "Calibration against width"
CAPTION = (
    "The accuracy, the NLL and the calibration error (ECE) as the network widens. On the right, a "
    "fifth of the training labels are changed to another class, and the test labels are true. The "
    "ensemble has three members. Lines are means, and bands span the seeds."
)
READS = plots.experiment("width")


def draw(runs: list[Record]) -> Figure:
    seeds = plots.seeds_of(runs)
    figure, grid = style.subplots(3, 2, 1.9, sharex=True)
    for column, labels in zip(grid.T, ("true", "corrupted"), strict=True):
        for axes, (metric, name) in zip(column, plots.METRICS.items(), strict=True):
            plots.curves(axes, seeds, "widths", f"{labels}.{metric}")
            axes.set_xscale("log", base=2)
            axes.xaxis.set_major_formatter("{x:g}")
            axes.set(title=f"{labels.title()} labels", ylabel=name)
    figure.supxlabel("Units in each hidden layer")
    grid[0, 0].legend()
    return figure
