from matplotlib.figure import Figure

from lapex.records import Record
from lapex.reporting import style
from lapex.studies.survey import plots

TITLE = "Bias and variance"
CAPTION = (
    "On the simulated data, whose true mean and noise are known, as means along x and over seeds. "
    "A method that knows how wrong it is has about as much variance as squared bias."
)
READS = plots.LEADERBOARD
PARTS = {
    "noise": ("Noise", style.FAINT),
    "squared_bias": ("Squared bias", style.ACCENT),
    "variance": ("Variance over the posterior", style.colour("ensemble")),
}
CUT = 4
"""The axis ends at this many times the median total."""


def draw(runs: list[Record]) -> Figure:
    table = plots.mean_scores(runs, "simulated")
    if table.empty:
        raise style.NothingToDraw("Not run")
    figure, ((axes,),) = style.subplots(1, 1, 1.2 + 0.2 * len(table))
    plots.stacked_bars(axes, table, PARTS)
    totals = table[list(PARTS)].sum(axis=1)
    end = min(totals.max(), CUT * totals.median())
    for place, total in enumerate(totals):
        axes.text(min(total, end), place, f" {total:,.1f}", va="center_baseline", size=8)
    axes.set(xlim=(0, end), xlabel="Expected squared error of one draw of the weights")
    figure.legend(loc="outside upper center", ncols=3)
    return figure
