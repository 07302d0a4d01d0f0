"""Accuracy and NLL against the number of members."""

import numpy as np
from matplotlib.figure import Figure

from lapex.records import Record
from lapex.reporting import style, survey_plots


def draw(runs: list[Record]) -> Figure:
    if not (seeds := survey_plots.seeds_of(runs)):
        return style.message("Diverged")
    mean = {key: np.mean([arrays[key] for arrays in seeds], 0) for key in seeds[0]}
    figure, (panels,) = style.subplots(1, 2, 3.4)
    for axes, metric in zip(panels, ("accuracy", "nll"), strict=True):
        survey_plots.curves(axes, [mean], "sizes", metric, fge={"linestyle": "--"})
        axes.set(xlabel="Members or draws", ylabel=survey_plots.METRICS[metric])
    panels[1].legend()
    return figure
