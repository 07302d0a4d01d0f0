from itertools import groupby

from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale
from lapex.records import Record
from lapex.reporting import style
from lapex.reporting.sparsification import draw_curves, label_axes
from lapex.studies.exploration.tables import table_b_1

TITLE = "Sparsification on HalfCheetah"
CAPTION = (
    "Means over seeds. The shaded gap is the AUSE: the smaller it is, the better a method's "
    "uncertainty ranks its errors."
)
READS = largest_scale(table_b_1.READS)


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
