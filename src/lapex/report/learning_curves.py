"""Draws scores against exploration steps: each explorer's mean and its seeds."""

import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from lapex.report import style
from lapex.report.names import explorer_label, order

LINES = {
    "entropy": ("--", "s"),
    "variance": (":", "P"),
    "trajectory_variance": ("--", "^"),
    "renyi_reactive": ("-.", "v"),
    "prediction_error_reactive": (":", "D"),
    "information_planned": ("-", "*"),
}
LONGEST_NAME = 33
"""A longer name in a legend is wrapped, so that the legend is no wider than its panel."""


def draw_learning_curves(axes: Axes, scores: pd.DataFrame, metric: str) -> None:
    rows = scores[scores.metric.isin([metric, f"{metric}_own"])].astype({"step": int})
    curves = rows.groupby(["method", "utility", "metric"])
    for (method, utility, measured), curve in sorted(curves, key=lambda item: order(*item[0][:2])):
        is_own_policy = measured != metric
        line, marker = (":", "X") if is_own_policy else LINES.get(utility, ("-", "o"))
        name = explorer_label(method, utility) + (", own policy" if is_own_policy else "")
        shared: dict[str, Any] = {"color": style.colour(method), "linestyle": line}
        thin = {"lw": 0.5, "alpha": min(0.45, 3 / curve.seed.nunique())}  # paler if there are many
        for seed, run in curve.sort_values("step").groupby("seed"):
            axes.plot(run.step, run.value, gid=f"{name}, seed {seed}", **shared | thin)
        sns.lineplot(
            curve,
            x="step",
            y="value",
            errorbar=None,
            marker=marker if curve.step.nunique() < 15 else None,
            linewidth=1.8,
            label=name,
            gid=name,
            legend=False,
            ax=axes,
            **shared,
        )
    axes.set_xlabel("Exploration steps")
    axes.locator_params(axis="x", nbins=4)  # more labels of five digits would touch


def add_key(column: Sequence[Axes]) -> None:
    """Add one legend under a column of panels."""
    key = {str(line.get_label()): line for axes in column for line in axes.lines}
    if names := [name for name in key if not name.startswith("_")]:
        lines = [key[name] for name in names]
        below = ScaledTranslation(0, -0.45, column[-1].figure.dpi_scale_trans)  # in inches
        column[-1].legend(
            lines,
            [textwrap.fill(name, LONGEST_NAME) for name in names],
            fontsize=style.SMALL_TEXT,
            handlelength=2.5,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            bbox_transform=column[-1].transAxes + below,
        )
