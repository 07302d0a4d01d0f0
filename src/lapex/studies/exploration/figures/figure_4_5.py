import numpy as np
import seaborn as sns
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from lapex.environments.mountain_car import BOX, FLAG
from lapex.pipeline.inputs import one_explorer, runs_of
from lapex.records import Record
from lapex.reporting import style

TITLE = "Uncertainty on MountainCar"
CAPTION = (
    "Colour is the model's epistemic variance, averaged over actions. Dots are the states visited "
    "so far, and the dotted line is the flag. Look at whether the colour fades along the routes."
)
READS = one_explorer(runs_of(["mountain_car"], "exploration"), "laplace_last_mc-renyi")


def draw(runs: list[Record]) -> Figure:
    run = runs[0]
    steps, maps = run["snapshot_steps"], run.arrays.get("uncertainty")
    if not len(steps):
        raise style.NothingToDraw("The run ended before its first snapshot")
    figure, panels = style.panels(len(steps), height=2.7, columns=5)
    for index, (axes, step) in enumerate(zip(panels, steps, strict=True)):
        if maps is not None:  # random actions have no model
            image = axes.imshow(
                maps[index].T.clip(min=1e-12),
                origin="lower",
                gid="epistemic variance",
                extent=(*BOX[0], *BOX[1]),
                aspect="auto",
                interpolation="bilinear",
                cmap=sns.color_palette("rocket_r", as_cmap=True),
                norm=LogNorm(*np.quantile(maps, [0.01, 0.995]).clip(min=1e-12)),
            )
        axes.plot(*run["positions"][:step].T, ".", ms=1, gid="visited", color=style.INK)
        axes.axvline(FLAG, color=style.INK, linestyle=":", linewidth=1)
        axes.set(title=f"{step:,} steps", xlim=BOX[0], ylim=BOX[1], xlabel="Position")
    panels[0].set_ylabel("Velocity")
    if maps is not None:
        figure.colorbar(image, ax=panels, label="Epistemic variance", pad=0.01)
    figure.suptitle(f"{style.name_of(run)}, seed {run.header['seeds'][0]}", fontsize=11)
    return figure
