from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import style
from lapex.studies.survey import plots

TITLE = "Paths between two minima"
CAPTION = (
    "The loss and the accuracy along three paths between two trained networks. The chain and the "
    "curve each have one bend, which is trained for a low loss along the whole path. Lines are "
    "means, and bands span the seeds."
)
READS = plots.experiment("connectivity")
PATHS = {
    "line": {"color": style.ACCENT},
    "chain": {"color": style.colour("dropout")},
    "bezier": {"color": style.colour("ensemble")},
}
TITLES = {"loss": "Training NLL, nats", "accuracy": "Test accuracy, %"}


def draw(runs: list[Record]) -> Figure:
    seeds = plots.seeds_of(runs)
    figure, (panels,) = style.subplots(1, 2, 2.7)
    for axes, (metric, title) in zip(panels, TITLES.items(), strict=True):
        plots.curves(axes, seeds, "t", metric, **PATHS)
        axes.set_ylabel(title)
    figure.supxlabel("Share of the way from one minimum to the other")
    panels[0].set_yscale("log")
    style.key_above(figure, panels[1], columns=3)
    return figure
