import numpy as np
import seaborn as sns
from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.records import Record
from lapex.report import style
from lapex.studies.exploration import drawing, typical

TITLE = "Routes through the maze"
CAPTION = (
    "Every position of the ant so far, with the share of the maze that it has covered. Each "
    "episode starts at the lower left, and the maze ends at the lower right. Each column is one "
    "explorer's median seed, and the best explorer is the one with the highest mean coverage."
)
READS = largest_scale(runs_of(["ant_maze"], "exploration"))
STAGES = 3


def draw(runs: list[Record]) -> Figure:
    if not (shown := typical.maze_runs(runs)):
        raise style.NothingToDraw("Every run diverged")
    settings = runs[0].header["settings"]
    length = settings["simulator"]["episode_steps"]
    stages = np.linspace(0, settings["schedule"]["steps"], STAGES + 1).astype(int)[1:]
    colours = {"cmap": sns.color_palette("viridis_r", as_cmap=True), "vmin": 0, "vmax": length}
    figure, grid = style.subplots(STAGES, len(shown), height=2.35)
    for column, (role, run) in zip(grid.T, shown.items(), strict=True):
        for axes, step in zip(column, stages, strict=True):
            positions = run["positions"][:step]
            elapsed = np.arange(step) % length
            drawing.draw_maze(axes)
            dots = axes.scatter(
                *positions.T, s=1.2, c=elapsed, linewidth=0, rasterized=True, **colours
            )
            if step == stages[-1]:  # the earlier panels repeat the start of this route
                dots.set_gid(style.name_of(run))
            axes.set_title(f"{step:,} steps: {run['coverage'][step - 1]:.0f}%", fontsize=9, pad=3)
        heading = "\n".join([f"{role}:", *style.name_of(run).split(" · ")])
        above = {"xytext": (0, 18), "textcoords": "offset points", "xycoords": "axes fraction"}
        column[0].annotate(heading, (0.5, 1), ha="center", va="bottom", fontsize=9.5, **above)
    figure.colorbar(
        dots, ax=grid, label="Step within the episode", location="bottom", shrink=0.6, pad=0.01
    )
    return figure
