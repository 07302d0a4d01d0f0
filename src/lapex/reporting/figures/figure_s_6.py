"""The squared error on the simulated data, as noise, bias and variance."""

from matplotlib.figure import Figure

from lapex.records import Record
from lapex.reporting import style, survey_plots

PARTS = {
    "noise": ("Noise", style.FAINT),
    "squared_bias": ("Squared bias", style.ACCENT),
    "variance": ("Variance over the posterior", style.COLOURS["ensemble"]),
}
CUT = 4
"""The axis ends at this many times the median total."""


def draw(runs: list[Record]) -> Figure:
    table = survey_plots.mean_scores(runs, "simulated")
    if table.empty:
        return style.message("Not run")
    figure, ((axes,),) = style.subplots(1, 1, 1.2 + 0.2 * len(table))
    survey_plots.stacked_bars(axes, table, PARTS)
    totals = table[list(PARTS)].sum(axis=1)
    end = min(totals.max(), CUT * totals.median())
    for place, total in enumerate(totals):
        axes.text(min(total, end), place, f" {total:,.1f}", va="center_baseline", size=8)
    axes.set(xlim=(0, end), xlabel="Expected squared error of one draw of the weights")
    figure.legend(loc="outside upper center", ncols=3)
    return figure
