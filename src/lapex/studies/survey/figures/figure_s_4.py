from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lapex.records import Record
from lapex.registry import METHODS
from lapex.reporting import style
from lapex.reporting.names import explorer_label, label
from lapex.studies.survey import plots

TITLE = "Quality against cost"
CAPTION = (
    "Means over seeds, coloured by family. The lower left is best. Training is one fit, without "
    "the tuning, and a prediction is of 250 rows. A triangle is off the top."
)
READS = plots.LEADERBOARD
PROBLEMS = ("simulated", "boston", "digits")
COSTS = {"fit_seconds": "Training, s", "predict_ms": "Prediction, ms"}


def draw(runs: list[Record]) -> Figure:
    tables = {problem: plots.mean_scores(runs, problem) for problem in PROBLEMS}
    listed = {entry for table in tables.values() for entry in table.index}
    numbers = {e: n for n, e in enumerate(sorted(listed, key=lambda e: plots.sort_key(*e)), 1)}
    figure, grid = style.subplots(len(PROBLEMS), len(COSTS), 3.5, sharey="row")
    for row, (problem, table) in zip(grid, tables.items(), strict=True):
        ceiling = _ceiling(table["nll"]) if len(table) else 0
        for axes, (cost, name) in zip(row, COSTS.items(), strict=True):
            for entry, means in table.iterrows():
                point = max(means[cost], 1e-3), min(means["nll"], ceiling)
                marker = _dot(entry[0]) | (
                    {"marker": "^", "ms": 15} if means["nll"] > ceiling else {}
                )
                gid = explorer_label(*entry) + " (off the top)" * bool(means["nll"] > ceiling)
                axes.plot(*point, gid=gid, **marker)
                axes.text(*point, numbers[entry], ha="center", va="center_baseline", size=6.5)
            axes.set(title=label(problem), xlabel=name, xscale="log")
        row[0].set_ylabel("Test NLL")
    key = [Line2D([], [], **_dot(entry[0])) for entry in numbers]
    names = [f"{number}  {explorer_label(*entry)}" for entry, number in numbers.items()]
    figure.legend(key, names, loc="outside upper center", ncols=4, fontsize=8, markerscale=0.7)
    return figure


def _ceiling(values: pd.Series) -> float:
    """The top of the NLL axis. Without a limit, one outlier would squeeze the rest together."""
    low, high = values.quantile([0.1, 0.9])
    return high + (high - low) / 2


def _dot(method: str) -> dict[str, Any]:
    colour = style.colour(plots.FAMILIES.get(METHODS[method].family, method))
    return {"marker": "o", "ms": 11, "mfc": (colour, 0.3), "mec": colour, "linestyle": ""}
