import numpy as np
from matplotlib.figure import Figure

from lapex.datasets.simulated import in_distribution
from lapex.records import Record
from lapex.report import dot_plots, style
from lapex.studies.survey import plots
from lapex.studies.survey.scores import error_split

TITLE = "Bias and variance"
CAPTION = (
    "On the simulated data, whose true mean is known, as means along x and over seeds. A method "
    "that knows how wrong it is has as much variance as squared bias, and so a short line. A "
    "variance on the left of the bias is overconfident, and one on its right is too cautious. A "
    "row without a variance has none, or less than the axis shows. A row with the constant's bias "
    "has learned nothing, as when tuning picks a prior that flattens the network."
)
READS = plots.LEADERBOARD
REGIONS = {"In the training range": True, "Outside it": False}
PARTS = {
    "squared_bias": ("Squared bias", style.ACCENT, "s"),
    "variance": ("Epistemic variance", style.colour("ensemble"), "o"),
}
SMALLEST = 1e-4


def draw(runs: list[Record]) -> Figure:
    entries = plots.entries(runs, "simulated")
    rows = [(run.header["method"], run.header["utility"]) for run, _ in entries]
    figure, (panels,) = style.subplots(1, 2, 1.5 + 0.16 * len(rows), sharex=True, sharey=True)
    for axes, (title, is_inside) in zip(panels, REGIONS.items(), strict=True):
        splits = [[_split(band, is_inside) for band in seeds] for _, seeds in entries]
        means = np.array([np.mean(seeds, 0) for seeds in splits])
        means[means < SMALLEST] = np.nan
        places = np.arange(len(rows))
        axes.hlines(places, means[:, 0], means[:, 1], "#a0a0a0", linewidth=1.5)
        for values, (name, colour, marker) in zip(means.T, PARTS.values(), strict=True):
            axes.plot(values, places, marker, color=colour, gid=name, label=name)
        dot_plots.name_rows(axes, rows, size=style.SMALL_TEXT)
        axes.set(title=title, xscale="log")
    figure.supxlabel("Squared units of y (log scale)")
    style.key_above(figure, panels[0], columns=2)
    return figure


def _split(band: dict[str, np.ndarray], is_inside: bool) -> list[float]:
    kept = in_distribution(band["x"]) == is_inside
    terms = error_split({name: band[name][kept] for name in ("x", "mean", "epistemic")})
    return [terms[part] for part in PARTS]
