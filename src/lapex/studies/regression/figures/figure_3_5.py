from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.records import Record
from lapex.reporting import style
from lapex.reporting.bands import draw_bands

TITLE = "Predictions on the simulated data"
CAPTION = (
    "The first seed of each method. Look at whether the pale band, which adds the epistemic "
    "variance, widens enough to hold the test points where there were no training points."
)
READS = largest_scale(runs_of(["simulated"], "predictions"))


def draw(runs: list[Record]) -> Figure:
    figure, panels = style.panels(len(runs), height=2.9)
    for axes, run in zip(panels, style.in_order(runs), strict=True):
        data, grid = run.group("data"), run.group("grid")
        axes.set(title=style.name_of(run) + ("" if grid else " (diverged)"), ylim=(-17, 17))
        if grid:
            draw_bands(axes, data["x_grid"][:, 0], grid, style.colour(run.header["method"]))
        style.dots(axes, data["x_test"][:, 0], data["y_test"], "test points", s=7, zorder=3)
    figure.supxlabel("x", fontsize=10)
    figure.supylabel("y", fontsize=10)
    key = [
        Line2D([], [], color="grey", label="mean"),
        Patch(color="grey", alpha=0.55, linewidth=0, label="± 2σ, aleatoric"),
        Patch(color="grey", alpha=0.22, linewidth=0, label="± 2σ, with epistemic"),
        Line2D([], [], color=style.INK, marker=".", linestyle="", label="test points"),
    ]
    figure.legend(handles=key, loc="outside upper center", ncols=4)
    return figure
