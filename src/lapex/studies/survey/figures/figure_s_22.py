import numpy as np
from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import style
from lapex.report.names import label
from lapex.studies.survey import plots

TITLE = "Calibration against architecture and size"
CAPTION = (
    "The calibration error (ECE) of each network as it was trained (MAP), with last-layer Laplace "
    "through from_torch, and with temperature scaling. Lines are means, and bands span the seeds. "
    "Each row has its own scale."
)
READS = plots.experiment("architectures")
ROWS = {"ece": "test digits", "ece_rotation": "rotated digits", "ece_noise": "noisy digits"}
METHODS = {"map": "-", "laplace_last": "-", "temperature_scaling": "--"}


def draw(runs: list[Record]) -> Figure:
    seeds = plots.seeds_of(runs)
    names = [key.removesuffix(".weights") for key in seeds[0] if key.endswith(".weights")]
    figure, grid = style.subplots(len(ROWS), len(names), 1.7, sharex="col", sharey="row")
    for row, (metric, place) in zip(grid, ROWS.items(), strict=True):
        for axes, name in zip(row, names, strict=True):
            thousands = seeds[0][f"{name}.weights"] / 1000
            for method, dashes in METHODS.items():
                values = np.array([arrays[f"{name}.{method}.{metric}"] for arrays in seeds])
                line = {"color": style.colour(method), "label": label(method), "linestyle": dashes}
                plots.mean_and_range(axes, thousands, values, line)
            axes.set_xscale("log")
            axes.set_xticks(thousands, [f"{count:.0f}" for count in thousands])
            axes.minorticks_off()
        row[0].set_ylabel(f"ECE on\n{place}, %")
    for axes, name in zip(grid[0], names, strict=True):
        axes.set_title(label(name), fontsize=9)
    figure.supxlabel("Weights, in thousands (log scale)")
    style.key_above(figure, grid[0, 0], columns=3)
    return figure
