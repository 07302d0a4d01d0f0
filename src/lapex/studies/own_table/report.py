"""The figures and the page of `compare`."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lapex.metrics import log_normal
from lapex.metrics.classification import reliability
from lapex.metrics.intervals import LEVELS, coverage
from lapex.records import Arrays, Record
from lapex.report import style
from lapex.report.findings import Details, Picture
from lapex.report.names import label, order
from lapex.report.reliability import draw_reliability
from lapex.studies.own_table import predicted_figure
from lapex.studies.own_table.row_predictions import held_out_predictions
from lapex.studies.own_table.scores import SPLIT_NAMES, SUFFIXES, gather, kind_of
from lapex.studies.own_table.specs import Context

WIDEST_LINEAR_NLL = 30
"""Over a wider range than this, the axis of the NLL is logarithmic."""
Parts = dict[str, str]
"""The name that a reader sees for each part of the comparison."""


def _title(target: str, splits: str) -> str:
    return predicted_figure.as_text(f"{target}: {splits}")


def _coverages(saved: Arrays, column: int, is_logged: bool) -> np.ndarray:
    y, variance = saved["y_test"][:, column], (saved["aleatoric"] + saved["epistemic"])[:, column]
    gaussian = log_normal.as_gaussian(saved["mean"][:, column], variance, is_logged)
    return coverage(np.log(y) if is_logged else y, *gaussian, LEVELS)


def _each_split(scores: pd.DataFrame, targets: list[str], parts: Parts) -> Figure:
    methods = sorted(scores.method.unique(), key=order)
    figure, grid = style.subplots(
        len(targets), len(parts), 1 + 0.32 * len(methods), style.WIDE, sharey=True
    )
    for row, target in zip(grid, targets, strict=True):
        for axes, part in zip(row, parts, strict=True):
            nll = scores[(scores.problem == target) & (scores.metric == "nll" + SUFFIXES[part])]
            for place, method in enumerate(methods):
                values, colour = nll.value[nll.method == method], style.colour(method)
                axes.plot(values, 0 * values + place, "o", alpha=0.55, color=colour, gid=method)
                axes.plot(values.mean(), place, "|", ms=16, mew=2, color=colour)
            axes.set_yticks(range(len(methods)), map(label, methods))
            axes.set(
                title=_title(target, parts[part]), xlabel="NLL", ylim=(len(methods) - 0.5, -0.5)
            )
            if nll.value.max() - nll.value.min() > WIDEST_LINEAR_NLL:
                axes.set_xscale("symlog")
    return figure


def _calibration(runs: list[Record], targets: list[str], parts: Parts) -> Figure:
    figure, grid = style.subplots(len(targets), len(parts), 3.2, style.WIDE, sharey=True)
    for column, target in enumerate(targets):
        for run in style.in_order(runs):
            part, name = run.header["settings"]["part"], style.name_of(run)
            axes = grid[column, list(parts).index(part)]
            is_logged = run.header["logged"][column]
            if coverages := [_coverages(saved, column, is_logged) for saved in style.by_seed(run)]:
                colour, mean = style.colour(run.header["method"]), 100 * np.mean(coverages, 0)
                style.line(axes, 100 * LEVELS, mean, name, colour, label=name, legend=False)
            axes.set(title=_title(target, parts[part]), xlabel="Nominal level, %")
        grid[column, 0].set_ylabel("Test rows inside, %")
    for axes in grid.flat:
        axes.plot([0, 100], [0, 100], ":", color=style.INK, linewidth=1)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside right center")
    return figure


def _reliability(runs: list[Record], targets: list[str], parts: Parts) -> Figure:
    figure, (panels,) = style.subplots(1, len(parts), 3.6, style.WIDE, sharey=True)
    for run in style.in_order(runs):
        axes = panels[list(parts).index(part := run.header["settings"]["part"])]
        tables = [reliability(s["y_test"][:, 0], s["probabilities"]) for s in style.by_seed(run)]
        if tables:
            draw_reliability(axes, tables, run)
        axes.set(
            title=_title(targets[0], parts[part]), xlabel="Confidence, %", ylabel="Accuracy, %"
        )
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def _predicted(runs: list[Record], scores: pd.DataFrame) -> Picture:
    header, title = runs[0].header, "Predicted against observed"
    rows = held_out_predictions([run for run in runs if kind_of(run) != "gap"])
    leaders = "The network and the baseline with the lowest NLL, on rows that they didn't train on."
    if rows.empty:
        return Picture(title, "Every method failed.", Figure((style.WIDTH, 0.5)))
    if header["classes"]:
        caption = f"{leaders} A good classifier is dark only on the diagonal."
        return Picture(title, caption, predicted_figure.of_classes(rows, scores, header["classes"]))
    logged = dict(zip(header["targets"], header["logged"], strict=True))
    return Picture(
        title,
        f"{leaders} Up to {predicted_figure.DRAWN_ROWS} rows are drawn. Each bar is a 95% "
        "interval, and should cross the diagonal. The last panel has each method's median width, "
        "and the range that holds nine tenths of its rows.",
        predicted_figure.of_regression(rows, scores, logged),
    )


def draw(runs: list[Record]) -> list[Picture]:
    style.use_style()
    targets, scores = runs[0].header["targets"], gather(runs)
    parts = {run.header["settings"]["part"]: SPLIT_NAMES[kind_of(run)] for run in runs}
    subject = "the test rows fall inside each method's central intervals"
    draw_calibration = _calibration
    if runs[0].header.get("classes"):
        subject, draw_calibration = "each method is right, by how sure it is", _reliability
    return [
        _predicted(runs, scores),
        Picture(
            "Each split's NLL",
            "Dots are splits and bars are means. A dot far to the right is a split on which the "
            "method was sure of a wrong answer.",
            _each_split(scores, targets, parts),
        ),
        Picture(
            "Calibration",
            f"How often {subject}. A curve under the diagonal is overconfident.",
            draw_calibration(runs, targets, parts),
        ),
    ]


def describe(runs: list[Record], context: Context) -> Details:
    """The notes and the list of files for the page."""
    folder, (rows, columns) = f"results/{context['name']}", runs[0].header["shape"]
    files = {
        f"{folder}/predictions/held_out.csv": "Each method's prediction for each test row.",
        f"{folder}/models/": "Each network fitted on all the rows, for lapex.load.",
    } | dict.fromkeys(context["predictions"], "The predictions for the new rows.")
    notes = [f"Rows used: {rows:,}. Columns to predict from: {columns}.", *context["notes"]]
    return Details("How the table was read", notes, files, context["warnings"])
