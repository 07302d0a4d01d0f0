import numpy as np
import seaborn as sns
from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.records import Record
from lapex.report import style

TITLE = "Three shapes of curvature"
CAPTION = (
    "The curvature is a matrix with a row and a column for each weight. This one is of a small "
    "network trained on the simulated data. Red lines divide the layers. To save memory, Kronecker "
    "factors drop what links one layer to another, or a layer's weights to its biases. The "
    "diagonal drops every link."
)
READS = largest_scale(runs_of(["simulated"], "curvature"))
TITLES = {"full": "(a) Full", "kronecker": "(b) Kronecker", "diagonal": "(c) Diagonal"}
DECADES = 5


def draw(runs: list[Record]) -> Figure:
    (run,) = runs
    top = np.log10(np.abs(run["full"]).max())
    figure, grid = style.subplots(1, 3, height=2.7)
    for axes, (shape, title) in zip(grid.flat, TITLES.items(), strict=True):
        sizes = np.log10(np.abs(run[shape]).clip(min=10 ** (top - DECADES)))
        colours = {"cmap": "mako_r", "vmin": top - DECADES, "vmax": top, "cbar": False}
        ticks = {"xticklabels": False, "yticklabels": False}
        sns.heatmap(sizes, gid="log10 of size", square=True, ax=axes, **colours, **ticks)
        for end in run.header["layer_ends"][:-1]:
            axes.axhline(end, color=style.ACCENT, linewidth=0.7)
            axes.axvline(end, color=style.ACCENT, linewidth=0.7)
        axes.set_title(title)
    grid[0, 0].set_ylabel("Weights, in layer order")
    mesh = grid[0, 0].collections[0]
    figure.colorbar(mesh, ax=grid, label="log₁₀ of the entry's size", shrink=0.6, location="bottom")
    return figure
