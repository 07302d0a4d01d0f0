import numpy as np
import seaborn as sns
from matplotlib.figure import Figure

from lapex.pipeline.inputs import one_explorer, runs_of
from lapex.records import Record
from lapex.report import style
from lapex.studies.exploration import drawing

TITLE = "Routes through the maze"
CAPTION = (
    "Every position of the torso so far, with the share of cells covered. Each episode starts at "
    "the lower left, and the maze ends at the lower right. Look at how far round the bend the "
    "routes get. This is one explorer, by default that of the thesis's figure, and Table 4.3 has "
    "the others."
)
READS = one_explorer(runs_of(["ant_maze"], "exploration"), "laplace_subnet_mc-renyi")
STAGES, MOST_SEEDS = 4, 3


def draw(runs: list[Record]) -> Figure:
    runs, settings = runs[:MOST_SEEDS], runs[0].header["settings"]
    length = settings["simulator"]["episode_steps"]
    stages = np.linspace(0, settings["schedule"]["steps"], STAGES + 1).astype(int)[1:]
    colours = {"cmap": sns.color_palette("viridis_r", as_cmap=True), "vmin": 0, "vmax": length}
    figure, grid = style.subplots(len(runs), STAGES, height=2.6)
    for row, run in zip(grid, runs, strict=True):
        for axes, step in zip(row, stages, strict=True):
            positions = run["positions"][:step]
            elapsed = np.arange(len(positions)) % length
            drawing.draw_maze(axes)
            dots = axes.scatter(
                *positions.T, s=2, c=elapsed, linewidth=0, rasterized=True, **colours
            )
            dots.set_gid("route" if step == stages[-1] else "")  # the others repeat its start
            covered = f"{run['coverage'][step - 1]:.0f}%" if len(positions) == step else "diverged"
            axes.set_title(f"Seed {run.header['seeds'][0]}, {step:,} steps: {covered}", fontsize=9)
    figure.colorbar(dots, ax=grid, label="Step within the episode", shrink=0.8, pad=0.01)
    figure.suptitle(style.name_of(runs[0]), fontsize=11)
    return figure
