import textwrap
from itertools import groupby

from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale
from lapex.records import Record
from lapex.report import sparsification, style
from lapex.studies.exploration.tables import table_b_1

TITLE = "Sparsification on HalfCheetah"
CAPTION = f"{sparsification.CAPTION} Each task has its own vertical scale."
READS = largest_scale(table_b_1.READS)


def draw(runs: list[Record]) -> Figure:
    explorers = [list(seeds) for _, seeds in groupby(style.in_order(runs), style.name_of)]
    tasks = runs[0].header["settings"]["tasks"]
    pairs = [(seeds, task) for seeds in explorers for task in tasks]
    figure, panels = style.panels(len(pairs), height=1.6, columns=len(tasks), sharey=False)
    for axes, (seeds, task) in zip(panels, pairs, strict=True):
        curves = [run[f"curves_{task}"] for run in seeds if not run.header["diverged"]]
        title = textwrap.fill(f"{style.name_of(seeds[0])}, {task}", 34)
        sparsification.draw_curves(axes, curves, seeds[0], title)
    for task in tasks:  # one task's errors are several times the other's
        of_task = [axes for axes, pair in zip(panels, pairs, strict=True) if pair[1] == task]
        top = max(axes.get_ylim()[1] for axes in of_task)
        for axes in of_task:
            axes.set_ylim(0, top)
    sparsification.label_axes(figure, "in standard deviations")
    return figure
