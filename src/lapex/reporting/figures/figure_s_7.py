"""Every classifier's confidence around the two moons."""

import numpy as np
from matplotlib.figure import Figure

from lapex.records import Record
from lapex.reporting import style, survey_plots
from lapex.reporting.survey import OWN_SCORES

FADING = {"duq": 1, "ddu": 30}
"""The epistemic score at which the colour has faded by a factor of e."""


def draw(runs: list[Record]) -> Figure:
    entries = survey_plots.entries(runs, "moons")
    if not entries:
        return style.message("Not run")
    figure, panels = survey_plots.small_multiples([run for run, _ in entries], 1.85)
    for axes, (run, (moons,)) in zip(panels, entries, strict=True):
        probability, (low, high) = moons["probability"], moons["corners"]
        if run.header["method"] in OWN_SCORES:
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
    return figure
