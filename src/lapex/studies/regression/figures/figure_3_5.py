from itertools import chain

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from lapex.datasets.simulated import TRAINED_RANGES
from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.records import Record
from lapex.reporting import style
from lapex.reporting.bands import draw_bands

TITLE = "Predictions on the simulated data"
CAPTION = (
    "The first seed of each method. Look at whether the pale band, which adds the epistemic "
    "variance, widens enough to hold the test points in the grey ranges, which have no training "
    "points."
)
READS = largest_scale(runs_of(["simulated"], "predictions"))


def draw(runs: list[Record]) -> Figure:
    figure, panels = style.panels(len(runs), height=2.9)
    draw_predictions(figure, panels, runs, key_columns=4)
    return figure


def draw_predictions(
    figure: Figure, panels: list[Axes], runs: list[Record], key_columns: int
) -> None:
    for axes, run in zip(panels, style.in_order(runs), strict=True):
        data, grid = run.group("data"), run.group("grid")
        x = data["x_grid"][:, 0]
        edges = [x[0], *chain(*TRAINED_RANGES), x[-1]]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            axes.axvspan(start, end, color="#f0f0f0", linewidth=0, zorder=0)
        if grid:
            draw_bands(axes, x, grid, style.colour(run.header["method"]))
        style.dots(axes, data["x_test"][:, 0], data["y_test"], "test points", s=7, zorder=3)
        title = style.name_of(run) + ("" if grid else " (diverged)")
        axes.set(title=title, xlim=(x[0], x[-1]), ylim=(-16, 16))
    figure.supxlabel("Input x", fontsize=10)
    figure.supylabel("Target y", fontsize=10)
    key = [
        Line2D([], [], color="grey", label="mean"),
        Line2D([], [], color=style.INK, marker=".", linestyle="", label="test points"),
        Patch(color="grey", alpha=0.55, linewidth=0, label="± 2σ, aleatoric"),
        Patch(color="grey", alpha=0.22, linewidth=0, label="± 2σ, with epistemic"),
    ]
    figure.legend(handles=key, loc="outside upper center", ncols=key_columns)
