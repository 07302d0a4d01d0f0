from collections.abc import Sequence

from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.pipeline.runs import RunFile
from lapex.records import Record
from lapex.report import style
from lapex.studies.regression.drawing import draw_predictions

TITLE = "Uncertainty away from the data"
CAPTION = (
    "One seed on the thesis's split. The pale band adds each method's epistemic variance. Look at "
    "whether it widens in the grey ranges, which have no training points."
)
SHOWN = ("ensemble", "laplace_full")
SIZE = (4.3, 4.1)
"""In inches. The report shows this figure beside its first findings, at under half its width."""


def _shown(files: Sequence[RunFile]) -> list[RunFile]:
    predictions = runs_of(["simulated"], "predictions")(files)
    return [file for file in predictions if file.method in SHOWN]


READS = largest_scale(_shown)


def draw(runs: list[Record]) -> Figure:
    figure, panels = style.panels(len(runs), height=1, columns=1)
    figure.set_size_inches(SIZE)
    draw_predictions(figure, panels, runs, key_columns=2)
    return figure
