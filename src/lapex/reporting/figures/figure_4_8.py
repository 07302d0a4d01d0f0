"""HalfCheetah's learning curves: the thesis's explorers, and MAX against the baselines."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lapex.records import Record
from lapex.reporting import scores, style
from lapex.reporting.names import explorer_label, order

LINES = {
    "entropy": ("--", "s"),
    "variance": (":", "P"),
    "trajectory_variance": ("--", "^"),
    "renyi_reactive": ("-.", "v"),
    "prediction_error_reactive": (":", "D"),
}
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
            _curves(axes, side, task)
            axes.set(xlabel="Exploration steps", ylabel=f"{task.title()} return")
        column[0].set_title(title)
        key = {line.get_label(): line for axes in column for line in axes.lines}
        if key:
            column[-1].legend(
                key.values(), key, loc="upper center", bbox_to_anchor=(0.5, -0.22), fontsize=8
            )
    return figure


def _curves(axes: Axes, side: pd.DataFrame, task: str) -> None:
    """The mean over seeds, with a band from the lowest to the highest."""
    rows = side[side.metric.isin([task, f"{task}_own"])].astype({"step": int})
    curves = rows.groupby(["method", "utility", "metric"])
    for (method, utility, metric), curve in sorted(curves, key=lambda item: order(*item[0][:2])):
        line, marker = LINES.get(utility, ("-", "o")) if metric == task else (":", "X")
        name = explorer_label(method, utility) + ("" if metric == task else ", own policy")
        sns.lineplot(
            curve,
            x="step",
            y="value",
            errorbar=("pi", 100),
            err_kws={"alpha": 0.08, "linewidth": 0},
            color=style.colour(method),
            linestyle=line,
            marker=marker,
            label=name,
            legend=False,
            ax=axes,
        )
