from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.records import Record
from lapex.report import style
from lapex.studies.regression.drawing import draw_predictions

TITLE = "Predictions on the simulated data"
CAPTION = (
    "Each method's first seed. The dark band is the noise that the network predicts, and the pale "
    "band adds the method's uncertainty about the network. The grey ranges have no training "
    "points."
)
READS = largest_scale(runs_of(["simulated"], "predictions"))


def draw(runs: list[Record]) -> Figure:
    figure, panels = style.panels(len(runs), height=1.9)
    draw_predictions(figure, panels, runs)
    return figure
