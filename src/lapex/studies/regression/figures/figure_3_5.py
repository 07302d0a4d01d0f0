from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.records import Record
from lapex.report import style
from lapex.studies.regression.drawing import draw_predictions

TITLE = "Predictions on the simulated data"
CAPTION = (
    "The first seed of each method. Look at whether the pale band, which adds the epistemic "
    "variance, widens enough to hold the test points in the grey ranges, which have no training "
    "points."
)
READS = largest_scale(runs_of(["simulated"], "predictions"))


def draw(runs: list[Record]) -> Figure:
    figure, panels = style.panels(len(runs), height=2.9)
    draw_predictions(figure, panels, runs, key_columns=4)
    return figure
