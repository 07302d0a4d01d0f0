import numpy as np
from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.records import Record
from lapex.report import style

TITLE = "Predictions on Boston"
CAPTION = (
    "Each method's first seed. A bar is a prediction ± 2σ, and a black dot is the true price. A "
    "dot outside its bar marks an overconfident prediction. One of this data set's features, B, "
    "encodes an assumption about race and house prices. It is kept only so that the results "
    "compare with the thesis's."
)
READS = largest_scale(runs_of(["boston"], "predictions"))


def draw(runs: list[Record]) -> Figure:
    figure, panels = style.panels(len(runs), height=1.9)
    for axes, run in zip(panels, style.in_order(runs), strict=True):
        saved = next(style.by_seed(run), None)
        axes.set(title=style.name_of(run) + ("" if saved else " (diverged)"), ylim=(-10, 70))
        if saved:
            order, colour = saved["y_test"].argsort(), style.colour(run.header["method"])
            rank, band = np.arange(len(order)), 2 * np.sqrt(saved["aleatoric"] + saved["epistemic"])
            mean, band = saved["mean"][order], band[order]
            axes.vlines(rank, mean - band, mean + band, colour, linewidth=0.7, gid="bar ends")
            axes.plot(rank, mean, ".", ms=3, color=colour, gid="mean")
            style.dots(axes, rank, saved["y_test"][order], "true price", s=6, zorder=3)
    figure.supxlabel("Test rows, sorted by their true price")
    figure.supylabel("Median price, $1,000s")
    return figure
