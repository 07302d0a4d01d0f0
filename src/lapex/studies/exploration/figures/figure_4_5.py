import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from lapex.pipeline.inputs import one_explorer, runs_of
from lapex.records import Record
from lapex.report import style
from lapex.rl.environments.mountain_car import BOX, FLAG

TITLE = "Uncertainty on MountainCar"
CAPTION = (
    "Colour is the model's epistemic variance, averaged over actions, as a multiple of its median "
    "in that panel. The model is refitted between panels and its overall level moves either way, "
    "so that median is printed. Dots are the states visited so far, and the dotted line is the "
    "flag. Look at whether the colour is palest along the routes."
)
READS = one_explorer(runs_of(["mountain_car"], "exploration"), "laplace_last_mc-renyi")
MOST_SEEDS, WIDEST_RATIO = 3, 10
COLOURS = ["#ffffff", "#fee391", "#f8893b"]
"""All are light, so that the dark dots show on any of them."""


def draw(runs: list[Record]) -> Figure:
    runs = [run for run in runs if len(run["snapshot_steps"])][:MOST_SEEDS]
    if not runs:
        raise style.NothingToDraw("The run ended before its first snapshot")
    columns = max(len(run["snapshot_steps"]) for run in runs)
    figure, grid = style.subplots(len(runs), columns, 2.2, sharex=True, sharey=True)
    for row, run in zip(grid, runs, strict=True):
        for index, axes in enumerate(row[: len(run["snapshot_steps"])]):
            _draw_snapshot(axes, run, index)
        row[0].set_ylabel(f"Seed {run.header['seeds'][0]}\nVelocity")
    for axes in grid[-1]:
        axes.set_xlabel("Position")
    if images := grid[0, 0].images:
        name = "Epistemic variance ÷ the panel's median"
        figure.colorbar(images[0], ax=grid, label=name, pad=0.01, extend="both", format="{x:g}")
    figure.suptitle(style.name_of(runs[0]), fontsize=11)
    return figure


def _draw_snapshot(axes: Axes, run: Record, index: int) -> None:
    step = run["snapshot_steps"][index]
    title = f"{step:,} steps"
    if "uncertainty" in run.arrays:  # random actions have no model
        variances = run["uncertainty"][index].T.astype(float).clip(min=1e-12)
        axes.imshow(
            variances / np.median(variances),
            origin="lower",
            gid="epistemic variance over its median",
            extent=(*BOX[0], *BOX[1]),
            aspect="auto",
            interpolation="bilinear",
            cmap=sns.blend_palette(COLOURS, as_cmap=True),
            norm=LogNorm(1 / WIDEST_RATIO, WIDEST_RATIO),
        )
        title += f"\nmedian {np.median(variances):.2g}"
    is_last = step == run["snapshot_steps"][-1]  # the other panels repeat its start
    series = "visited" if is_last else ""
    axes.plot(*run["positions"][:step].T, ".", ms=1.2, mew=0, gid=series, color=style.INK)
    axes.axvline(FLAG, color=style.INK, linestyle=":", linewidth=1)
    axes.set_title(title, fontsize=9)
    axes.set(xlim=BOX[0], ylim=BOX[1])
