"""Helpers that the survey's figures share."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lapex.pipeline.inputs import Inputs, largest_scale, runs_of
from lapex.records import Arrays, Record
from lapex.report import style
from lapex.report.names import explorer_label, label, order
from lapex.studies.survey.scores import by_seed, gather
from lapex.studies.survey.settings import SURVEY, family_of

FAMILIES = {
    "Sampling": "hmc",
    "Laplace": "laplace_full",
    "Variational": "dropout",
    "Weight averaging": "swa",
    "Ensembles": "ensemble",
    "One forward pass": "map",
    "Baselines": "gaussian_process",
}
"""The families in the order of the figures, each with the method whose colour it takes."""
METRICS = {"accuracy": "Accuracy, %", "nll": "NLL, nats", "ece": "ECE, %"}
LEADERBOARD = largest_scale(runs_of([SURVEY], "survey"))


def experiment(name: str) -> Inputs:
    return largest_scale(runs_of([SURVEY], "experiment", method=name))


def sort_key(method: str, option: str) -> tuple[int, int, str]:
    families = [*FAMILIES, ""]
    return families.index(family_of(method)), order(method)[1], option


def entries(runs: Sequence[Record], problem: str) -> list[tuple[Record, list[Arrays]]]:
    """The runs with results on a problem, sorted by family, each with its seeds' arrays."""
    ordered = sorted(runs, key=lambda run: sort_key(run.header["method"], run.header["utility"]))
    found = [(run, seeds) for run in ordered if (seeds := list(by_seed(run, problem).values()))]
    if not found:
        raise style.NothingToDraw("Not run")
    return found


def mean_scores(runs: Sequence[Record], problem: str) -> pd.DataFrame:
    """Mean scores, with a row for each entry (sorted by family) and a column for each metric."""
    found = gather(runs)
    found = found[(found.problem == problem) & (found.metric != "diverged")]
    table = found.pivot_table("value", ["method", "utility"], "metric")
    return table.loc[sorted(table.index, key=lambda entry: sort_key(*entry))]


def small_multiples(runs: Sequence[Record], height: float) -> tuple[Figure, list[Axes]]:
    figure, panels = style.panels(len(runs), height + 0.8 * (len(runs) < 4), columns=4)
    for axes, run in zip(panels, runs, strict=True):
        axes.set_title(textwrap.fill(style.name_of(run), 19), fontsize=style.SMALL_TEXT)
    return figure, panels


def stacked_bars(axes: Axes, table: pd.DataFrame, parts: dict[str, tuple[str, str]]) -> None:
    """Draw a stacked bar for each row. `parts` gives each column's label and colour."""
    left, places = np.zeros(len(table)), np.arange(len(table))
    for column, (name, colour) in parts.items():
        axes.barh(places, table[column], left=left, color=colour, linewidth=0, label=name)
        axes.plot(table[column], places, linestyle="", gid=name)  # for the CSV
        left = left + table[column].to_numpy()
    axes.set_yticks(
        places, [explorer_label(*entry) for entry in table.index], fontsize=style.SMALL_TEXT
    )
    axes.set_ylim(len(table) - 0.5, -0.5)


def seeds_of(runs: Sequence[Record]) -> list[Arrays]:
    """The arrays of each of an experiment's seeds."""
    if seeds := [arrays for run in runs for arrays in style.by_seed(run)]:
        return seeds
    raise style.NothingToDraw("Diverged")


def curves(
    axes: Axes, seeds: list[Arrays], x: str, prefix: str, **overrides: dict[str, Any]
) -> None:
    """Plot each array named `<prefix>.<series>` as its mean and range over the seeds."""
    for key in (key for key in seeds[0] if key.startswith(f"{prefix}.")):
        series, values = key.rpartition(".")[2], np.array([arrays[key] for arrays in seeds])
        default = {"color": style.colour(series), "label": label(series)}
        mean_and_range(axes, seeds[0][x], values, default | overrides.get(series, {}))


def mean_and_range(axes: Axes, x: np.ndarray, values: np.ndarray, line: dict[str, Any]) -> None:
    """`values` has a row for each seed. `line` has the colour, the label and any other options."""
    axes.plot(x, values.mean(0), gid=line["label"], marker=".", **line)
    axes.fill_between(x, values.min(0), values.max(0), color=line["color"], alpha=0.15, linewidth=0)
