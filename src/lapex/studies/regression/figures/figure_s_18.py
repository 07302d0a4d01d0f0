from collections.abc import Sequence

from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.pipeline.runs import RunFile
from lapex.records import Record
from lapex.report import style
from lapex.studies.regression.drawing import draw_predictions

TITLE = "Error bars that widen away from the data"
CAPTION = (
    "One network is trained on points from the white ranges only. It predicts a value and the "
    "noise around it, which stays narrow where it has seen nothing. Linearised Laplace adds the "
    "pale band, which widens there."
)
IS_ILLUSTRATION = True
PANELS = {"map": "An ordinary network", "laplace_full": "With linearised Laplace"}


def _shown(files: Sequence[RunFile]) -> list[RunFile]:
    predictions = runs_of(["simulated"], "predictions")(files)
    return [file for file in predictions if file.method in PANELS]


READS = largest_scale(_shown)


def draw(runs: list[Record]) -> Figure:
    figure, panels = style.panels(len(runs), height=2.8)
    draw_predictions(figure, panels, runs)
    for axes, run in zip(panels, style.in_order(runs), strict=True):
        if run.group("grid"):
            axes.set_title(PANELS[run.header["method"]])
    return figure
