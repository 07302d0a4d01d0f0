import numpy as np
from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import style
from lapex.studies.survey import plots

TITLE = "The size of an ensemble"
CAPTION = (
    "The accuracy and the NLL against the number of members, as means over seeds. A deep "
    "ensemble's members are separate trainings, and the others' all come from one. The axis of the "
    "accuracy spans a narrow range."
)
READS = plots.experiment("ensemble_size")


def draw(runs: list[Record]) -> Figure:
    seeds = plots.seeds_of(runs)
    mean = {key: np.mean([arrays[key] for arrays in seeds], 0) for key in seeds[0]}
    figure, (panels,) = style.subplots(1, 2, 2.9)
    for axes, metric in zip(panels, ("accuracy", "nll"), strict=True):
        plots.curves(axes, [mean], "sizes", metric, fge={"linestyle": "--"})
        axes.set(xlabel="Members or draws", ylabel=plots.METRICS[metric])
    style.key_above(figure, panels[1], columns=2)
    return figure
