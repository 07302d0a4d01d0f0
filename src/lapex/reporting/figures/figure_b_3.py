"""Sparsification curves of each method's own model on HalfCheetah."""

from itertools import groupby

from matplotlib.figure import Figure

from lapex.records import Record
from lapex.reporting import style
from lapex.reporting.curves import draw_curves, label_axes


def draw(runs: list[Record]) -> Figure:
    explorers = [list(seeds) for _, seeds in groupby(style.in_order(runs), style.name_of)]
    tasks = runs[0].header["settings"]["tasks"]
    pairs = [(seeds, task) for seeds in explorers for task in tasks]
    figure, panels = style.panels(len(pairs), height=2.2 if len(pairs) > 4 else 3, columns=4)
    for axes, (seeds, task) in zip(panels, pairs, strict=True):
        curves = [run[f"curves_{task}"] for run in seeds if not run.header["diverged"]]
        draw_curves(axes, curves, seeds[0], f"{style.name_of(seeds[0])}\n{task}")
    label_axes(figure)
    return figure
