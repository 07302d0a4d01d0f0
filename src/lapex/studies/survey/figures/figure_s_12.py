import numpy as np
from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import style
from lapex.studies.survey import plots

TITLE = "The size of an ensemble"
CAPTION = (
    "A deep ensemble's members are separate trainings, and the others' all come from one. Lines "
    "are means over seeds, whose splits differ by more than the methods do. Look at how many "
    "members it takes for the NLL to level off, and note the narrow range of the accuracy."
)
READS = plots.experiment("ensemble_size")


def draw(runs: list[Record]) -> Figure:
    seeds = plots.seeds_of(runs)
    mean = {key: np.mean([arrays[key] for arrays in seeds], 0) for key in seeds[0]}
    figure, (panels,) = style.subplots(1, 2, 3.4)
    for axes, metric in zip(panels, ("accuracy", "nll"), strict=True):
        plots.curves(axes, [mean], "sizes", metric, fge={"linestyle": "--"})
        axes.set(xlabel="Members or draws", ylabel=plots.METRICS[metric])
    panels[1].legend()
    return figure
