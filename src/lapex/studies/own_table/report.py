"""The figures and the page of `compare`."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lapex.metrics.classification import reliability
from lapex.metrics.intervals import LEVELS, coverage
from lapex.records import Record
from lapex.reporting import style
from lapex.reporting.findings import Details, Picture
from lapex.reporting.names import label, order
from lapex.reporting.reliability import draw_reliability
from lapex.studies.own_table.table import SUFFIXES, gather


def _title(target: str, part: str) -> str:
    return f"{target}: {part} splits".replace("$", r"\$")  # or Matplotlib reads it as mathematics


def _each_split(scores: pd.DataFrame, targets: list[str], parts: list[str]) -> Figure:
    methods = sorted(scores.method.unique(), key=order)
    figure, grid = style.subplots(len(targets), len(parts), 1 + 0.32 * len(methods), sharey=True)
    for row, target in zip(grid, targets, strict=True):
        for axes, part in zip(row, parts, strict=True):
            nll = scores[(scores.problem == target) & (scores.metric == "nll" + SUFFIXES[part])]
            for place, method in enumerate(methods):
                values, colour = nll.value[nll.method == method], style.colour(method)
                axes.plot(values, 0 * values + place, "o", alpha=0.55, color=colour, gid=method)
                axes.plot(values.mean(), place, "|", ms=16, mew=2, color=colour)
            axes.set_yticks(range(len(methods)), map(label, methods))
            axes.set(title=_title(target, part), xlabel="NLL", ylim=(len(methods) - 0.5, -0.5))
    return figure


def _calibration(runs: list[Record], targets: list[str], parts: list[str]) -> Figure:
    figure, grid = style.subplots(len(targets), len(parts), 3.2, sharey=True)
    for column, target in enumerate(targets):
        for run in style.in_order(runs):
            part, name = run.header["settings"]["part"], style.name_of(run)
            axes = grid[column, parts.index(part)]
            coverages = [
                coverage(s["y_test"][:, column], s["mean"][:, column], variance[:, column], LEVELS)
                for s in style.by_seed(run)
                for variance in [s["aleatoric"] + s["epistemic"]]
            ]
            if coverages:
                colour, mean = style.colour(run.header["method"]), 100 * np.mean(coverages, 0)
                is_first = axes is grid[0, 0]
                style.line(axes, 100 * LEVELS, mean, name, colour, label=name, legend=is_first)
            axes.set(title=_title(target, part), xlabel="Nominal level, %")
        grid[column, 0].set_ylabel("Test rows inside, %")
    for axes in grid.flat:
        axes.plot([0, 100], [0, 100], ":", color=style.INK, linewidth=1)
    return figure


def _reliability(runs: list[Record], targets: list[str], parts: list[str]) -> Figure:
    figure, (panels,) = style.subplots(1, len(parts), 3.6, sharey=True)
    for run in style.in_order(runs):
        axes = panels[parts.index(part := run.header["settings"]["part"])]
        tables = [reliability(s["y_test"][:, 0], s["probabilities"]) for s in style.by_seed(run)]
        if tables:
            draw_reliability(axes, tables, run)
        axes.set(title=_title(targets[0], part), xlabel="Confidence, %", ylabel="Accuracy, %")
    panels[0].legend()
    return figure


def draw(runs: list[Record]) -> list[Picture]:
    style.use_style()
    targets = runs[0].header["targets"]
    parts = list(dict.fromkeys(run.header["settings"]["part"] for run in runs))
    subject = "the test rows fall inside each method's central intervals"
    draw_calibration = _calibration
    if runs[0].header.get("classes"):
        subject, draw_calibration = "each method is right, by how sure it is", _reliability
    return [
        Picture(
            "Each split's NLL",
            "Dots are splits and bars are means. A dot far to the right is a split on which the "
            "method was sure of a wrong answer.",
            _each_split(gather(runs), targets, parts),
        ),
        Picture(
            "Calibration",
            f"How often {subject}. A curve under the diagonal is overconfident.",
            draw_calibration(runs, targets, parts),
        ),
    ]


def describe(runs: list[Record], context: dict[str, Any]) -> Details:
    """The notes and the list of files for the page. `context` is from `Comparison.context`."""
    folder, (rows, columns) = f"results/{context['name']}", runs[0].header["shape"]
    files = {
        f"{folder}/predictions/held_out.csv": "Each method's prediction for each test row.",
        f"{folder}/models/": "Each method fitted on all the rows, for lapex.load.",
    } | dict.fromkeys(context["predictions"], "The predictions for the new rows.")
    notes = [f"Rows used: {rows:,}. Columns to predict from: {columns}.", *context["notes"]]
    return Details("How the table was read", notes, files)
