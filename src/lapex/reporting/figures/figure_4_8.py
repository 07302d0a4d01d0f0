"""HalfCheetah's learning curves: the thesis's explorers, and MAX against the baselines."""

from matplotlib.figure import Figure

from lapex.records import Record
from lapex.reporting import scores, style
from lapex.reporting.learning_curves import add_key, draw_learning_curves

OURS = ("renyi", "entropy", "variance")


def draw(runs: list[Record]) -> Figure:
    frame = scores.gather(runs)
    is_ours = frame.utility.isin(OURS)
    is_max = (frame.method == "ensemble") & (frame.utility == "renyi")
    sides = {
        "The thesis's explorers": frame[is_ours],
        "MAX and baselines": frame[~is_ours | is_max],
    }
    figure, grid = style.subplots(3, 2, height=3.1, sharex=True, sharey="row")
    for column, (title, side) in zip(grid.T, sides.items(), strict=True):
        for axes, task in zip(column, ("running", "flipping", "average"), strict=True):
            draw_learning_curves(axes, side, task)
            axes.set(xlabel="Exploration steps", ylabel=f"{task.title()} return")
        column[0].set_title(title)
        add_key(column)
    return figure
