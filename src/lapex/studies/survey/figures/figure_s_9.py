from itertools import product

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from lapex.datasets.digits import SHIFTS
from lapex.records import Record
from lapex.report import style
from lapex.studies.survey import plots

TITLE = "Calibration as shift grows"
CAPTION = (
    "The calibration error (ECE) and the accuracy as the digits are rotated or made noisy, as "
    "means over seeds. A method that is underconfident without shift can look well calibrated "
    "under it."
)
READS = plots.LEADERBOARD
AXES = {"rotation": "Rotation, degrees", "noise": "Noise, standard deviation"}
SHADES = {"ece": ("Reds", 80), "accuracy": ("Blues", 100)}


def draw(runs: list[Record]) -> Figure:
    entries = plots.entries(runs, "digits")
    figure, grid = style.subplots(2, 2, 0.8 + 0.165 * len(entries), sharey=True)
    names = [style.name_of(run) for run, _ in entries]
    for axes, (metric, shift) in zip(grid.flat, product(SHADES, SHIFTS), strict=True):
        values = [np.mean([s[f"{shift}.{metric}"] for s in seeds], 0) for _, seeds in entries]
        table = pd.DataFrame(values, names, [f"{level:g}" for level in (0, *SHIFTS[shift])])
        shades, top = SHADES[metric]
        options = {
            "annot": True,
            "fmt": ".0f",
            "annot_kws": {"size": style.SMALL_TEXT},
            "cbar": False,
        }
        sns.heatmap(table, vmin=0, vmax=top, cmap=shades, yticklabels=True, ax=axes, **options)
        axes.collections[0].set_gid(f"{metric} by {shift}")
        axes.set(title=plots.METRICS[metric], xlabel=AXES[shift])
        axes.tick_params(labelsize=style.SMALL_TEXT, length=0, rotation=0)
    return figure
