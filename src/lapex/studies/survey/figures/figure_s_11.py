import numpy as np
from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import style
from lapex.studies.survey import plots

TITLE = "Within and across training runs"
CAPTION = (
    "Checkpoints of three runs, in the order of training, as means over seeds. A block on the "
    "diagonal compares a run with itself. Darker cells are more alike."
)
READS = plots.experiment("diversity")
TITLES = {"cosine": "Cosine similarity of the weights", "disagreement": "Labels that differ, %"}


def draw(runs: list[Record]) -> Figure:
    seeds = plots.seeds_of(runs)
    figure, (panels,) = style.subplots(1, 2, 3.2)
    count, size = int(seeds[0]["runs"]), len(seeds[0]["cosine"])
    middles = (np.arange(count) + 0.5) * size / count
    names = [f"Run {number + 1}" for number in range(count)]
    for axes, (key, title) in zip(panels, TITLES.items(), strict=True):
        values = np.mean([arrays[key] for arrays in seeds], 0)
        mesh = axes.pcolormesh(values, cmap="mako_r" if key == "cosine" else "mako", gid=key)
        figure.colorbar(mesh, ax=axes, location="bottom", shrink=0.8)
        axes.set_xticks(middles, names)
        axes.set_yticks(middles, names)
        axes.set(title=title, aspect="equal", ylim=(size, 0))
    return figure
