import numpy as np
from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale
from lapex.records import Record
from lapex.report import style
from lapex.report.learning_curves import draw_learning_curves
from lapex.report.names import label, order
from lapex.studies.exploration import scores
from lapex.studies.exploration.tables import table_4_3

TITLE = "Coverage curves on AntMaze"
CAPTION = (
    "The share of the maze that has been covered, with a panel for each utility. Thick lines are "
    "means, and thin lines are single seeds. The baselines are in every panel."
)
READS = largest_scale(table_4_3.READS)
POINTS = 60


def draw(runs: list[Record]) -> Figure:
    header = runs[0].header
    steps = np.linspace(1, header["settings"]["schedule"]["steps"], POINTS).astype(int).tolist()
    curves = scores.gather(runs, {header["scale"]: steps})
    utilities = sorted({*curves.utility} - {""}, key=lambda name: order("", name)) or [""]
    figure, panels = style.panels(len(utilities), height=2.3, columns=1)
    for axes, utility in zip(panels, utilities, strict=True):
        draw_learning_curves(axes, curves[curves.utility.isin([utility, ""])], "coverage")
        axes.set(title=label(utility), ylabel="Maze covered, %")
        lines, names = axes.get_legend_handles_labels()
        methods = [name.partition(" · ")[0] for name in names]
        axes.legend(lines, methods, loc="center left", bbox_to_anchor=(1, 0.5))
    panels[0].set_ylim(bottom=0)
    return figure
