"""The survey's NLL against what it costs to train and to predict."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from lapex.records import Record
from lapex.registry import METHODS
from lapex.reporting import style, survey_plots
from lapex.reporting.names import explorer_label, label

PROBLEMS = ("simulated", "boston", "digits")
COSTS = {"fit_seconds": "Training, s", "predict_ms": "Prediction, ms"}


def draw(runs: list[Record]) -> Figure:
    tables = {problem: survey_plots.mean_scores(runs, problem) for problem in PROBLEMS}
    listed = {entry for table in tables.values() for entry in table.index}
    numbers = {e: n for n, e in enumerate(sorted(listed, key=lambda e: survey_plots.place(*e)), 1)}
    figure, grid = style.subplots(len(PROBLEMS), len(COSTS), 3.5, sharey="row")
    for row, (problem, table) in zip(grid, tables.items(), strict=True):
        for axes, (cost, name) in zip(row, COSTS.items(), strict=True):
            for entry, own in table.iterrows():
                point = max(own[cost], 1e-3), own["nll"]
                axes.plot(*point, gid=explorer_label(*entry), **_dot(entry[0]))
                axes.text(*point, numbers[entry], ha="center", va="center_baseline", size=6.5)
            axes.set(title=label(problem), xlabel=name, xscale="log")
        if len(table) and 0 < 3 * table.nll.min() < table.nll.max():
            row[0].set_yscale("log")
            row[0].yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            row[0].yaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
        row[0].set_ylabel("Test NLL")
    key = [Line2D([], [], **_dot(entry[0])) for entry in numbers]
    names = [f"{number}  {explorer_label(*entry)}" for entry, number in numbers.items()]
    figure.legend(key, names, loc="outside lower center", ncols=4, fontsize=8, markerscale=0.7)
    return figure


def _dot(method: str) -> dict[str, Any]:
    colour = style.colour(survey_plots.FAMILIES.get(METHODS[method].family, method))
    return {"marker": "o", "ms": 11, "mfc": (colour, 0.3), "mec": colour, "linestyle": ""}
