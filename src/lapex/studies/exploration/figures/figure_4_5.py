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
    "Colour is the model's uncertainty at each position and velocity, averaged over actions, on "
    "one scale for all panels. Dots are the states visited so far, and the dotted line is the "
    "flag. The rows are the first three seeds. The variance is in units of the visited states' own "
    "spread, and the model is refitted between panels."
)
READS = one_explorer(runs_of(["mountain_car"], "exploration"), "laplace_last_mc-renyi")
MOST_SEEDS, MOST_SNAPSHOTS = 3, 3
COLOURS = ["#ffffff", "#fee391", "#f8893b", "#d9480f"]
"""None is dark, so that the black dots show on any of them."""


def draw(runs: list[Record]) -> Figure:
    runs = [run for run in runs if len(run["snapshot_steps"])][:MOST_SEEDS]
    if not runs:
        raise style.NothingToDraw("The run ended before its first snapshot")
    last = max(len(run["snapshot_steps"]) for run in runs) - 1
    snapshots = np.unique(np.linspace(0, last, MOST_SNAPSHOTS).astype(int))
    scale = _colour_scale(runs)
    figure, grid = style.subplots(len(runs), len(snapshots), 1.8, sharex=True, sharey=True)
    for row, run in zip(grid, runs, strict=True):
        for axes, index in zip(row, snapshots, strict=True):
            if index < len(run["snapshot_steps"]):
                _draw_snapshot(axes, run, index, scale)
        row[0].set_ylabel(f"Velocity, seed {run.header['seeds'][0]}")
    figure.supxlabel("Position")
    if images := grid[0, 0].images:
        name = "Variance of the model's prediction"
        figure.colorbar(images[0], ax=grid, label=name, pad=0.02, extend="both", format="{x:g}")
    figure.suptitle(style.name_of(runs[0]))
    return figure


def _variances(run: Record) -> np.ndarray:
    return run["uncertainty"].astype(float).clip(min=1e-12)


def _colour_scale(runs: list[Record]) -> LogNorm | None:
    """One scale for all the panels, which leaves out the extremes. Random actions have no model."""
    if "uncertainty" not in runs[0].arrays:
        return None
    everywhere = np.concatenate([_variances(run) for run in runs])
    return LogNorm(*np.percentile(everywhere, [2, 98]))


def _draw_snapshot(axes: Axes, run: Record, index: int, scale: LogNorm | None) -> None:
    step = run["snapshot_steps"][index]
    if scale:
        axes.imshow(
            _variances(run)[index].T,
            origin="lower",
            gid="epistemic variance",
            extent=(*BOX[0], *BOX[1]),
            aspect="auto",
            interpolation="bilinear",
            cmap=sns.blend_palette(COLOURS, as_cmap=True),
            norm=scale,
        )
    is_last = step == run["snapshot_steps"][-1]  # the other panels repeat its start
    series = "visited" if is_last else ""
    axes.plot(*run["positions"][:step].T, ".", ms=1.2, mew=0, gid=series, color=style.INK)
    axes.axvline(FLAG, color=style.INK, linestyle=":", linewidth=1)
    axes.set_title(f"{step:,} steps", fontsize=9)
    axes.set(xlim=BOX[0], ylim=BOX[1])
