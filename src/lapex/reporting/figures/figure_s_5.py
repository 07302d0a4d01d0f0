"""Every regression method's bands on the simulated data, beside HMC's."""

import numpy as np
from matplotlib.figure import Figure

from lapex.datasets.simulated import true_mean
from lapex.records import Record
from lapex.reporting import style, survey_plots
from lapex.reporting.bands import draw_bands
from lapex.reporting.survey import is_gold_standard


def draw(runs: list[Record]) -> Figure:
    entries = survey_plots.entries(runs, "simulated")
    if not entries:
        return style.message("Not run")
    means = survey_plots.mean_scores(runs, "simulated")
    gold = next((seeds[0] for run, seeds in entries if is_gold_standard(run)), None)
    figure, panels = survey_plots.small_multiples([run for run, _ in entries], 1.75)
    for axes, (run, (band, *_)) in zip(panels, entries, strict=True):
        draw_bands(axes, band["x"], band, style.colour(run.header["method"]))
        axes.plot(band["x"], true_mean(band["x"]), color=style.INK, linewidth=0.6)
        if gold:
            reach = 2 * np.sqrt(gold["aleatoric"] + gold["epistemic"])
            for edge in (gold["mean"] - reach, gold["mean"] + reach):
                axes.plot(gold["x"], edge, ":", color=style.INK, linewidth=0.8)
            far = means.hmc_distance[run.header["method"], run.header["utility"]]
            axes.text(
                0.5, 0.03, f"{far:.2f} from HMC", ha="center", size=8, transform=axes.transAxes
            )
        axes.set_ylim(-17, 17)
    figure.supxlabel("x", fontsize=10)
    figure.supylabel("y", fontsize=10)
    return figure
