import numpy as np
from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import style
from lapex.studies.survey import plots
from lapex.studies.survey.scores import BY_DISTANCE

TITLE = "Two moons"
CAPTION = (
    "Colour is the probability of each class, and white is doubt. DUQ's and DDU's probabilities "
    "aren't meant to fade far from the data, so theirs are faded by their epistemic scores."
)
READS = plots.LEADERBOARD
FADING = {"duq": 1, "ddu": 30}
"""The epistemic score at which the colour has faded by a factor of e."""


def draw(runs: list[Record]) -> Figure:
    entries = plots.entries(runs, "moons")
    figure, panels = plots.small_multiples([run for run, _ in entries], 1.45)
    for axes, (run, (moons,)) in zip(panels, entries, strict=True):
        probability, (low, high) = moons["probability"], moons["corners"]
        if run.header["method"] in BY_DISTANCE:
            trust = np.exp(-moons["epistemic"] / FADING[run.header["method"]])
            probability = 0.5 + (probability - 0.5) * trust
        extent = low[0], high[0], low[1], high[1]
        image = axes.imshow(
            probability, "RdBu", vmin=-0.15, vmax=1.15, origin="lower", extent=extent
        )
        image.set(gid="probability", interpolation="bilinear")
        across, up = moons["x"].T
        axes.scatter(across, up, s=1, color=np.where(moons["y"], "white", style.INK), linewidth=0)
        axes.set(xticks=[], yticks=[])
    figure.supxlabel("First input")
    figure.supylabel("Second input")
    name, ticks = "Probability of the class with white dots", [0, 0.5, 1]
    bar = figure.colorbar(image, ax=panels, label=name, ticks=ticks, location="top", shrink=0.6)
    bar.ax.set_xlim(0, 1)
    return figure
