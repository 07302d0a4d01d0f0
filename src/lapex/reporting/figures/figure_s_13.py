"""The loss along three paths between two minima."""

from matplotlib.figure import Figure

from lapex.records import Record
from lapex.reporting import style, survey_plots

PATHS = {
    "line": {"label": "Straight line", "color": style.ACCENT},
    "chain": {"label": "Polygonal chain", "color": style.COLOURS["dropout"]},
    "bezier": {"label": "Bézier curve", "color": style.COLOURS["ensemble"]},
}
TITLES = {"loss": "Training NLL", "accuracy": "Test accuracy, %"}


def draw(runs: list[Record]) -> Figure:
    if not (seeds := survey_plots.seeds_of(runs)):
        return style.message("Diverged")
    figure, (panels,) = style.subplots(1, 2, 3.4)
    for axes, (metric, title) in zip(panels, TITLES.items(), strict=True):
        survey_plots.curves(axes, seeds, "t", metric, **PATHS)
        axes.set(xlabel="From one minimum to the other", ylabel=title)
    panels[0].set_yscale("log")
    panels[1].legend()
    return figure
