from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import style
from lapex.studies.survey import plots

TITLE = "Paths between two minima"
CAPTION = (
    "The chain and the curve each have one bend, trained for a low loss along the whole path. "
    "Lines are means, and bands span the seeds. Look at which paths keep their accuracy halfway."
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
    figure, (panels,) = style.subplots(1, 2, 3.4)
    for axes, (metric, title) in zip(panels, TITLES.items(), strict=True):
        plots.curves(axes, seeds, "t", metric, **PATHS)
        axes.set(xlabel="Share of the way from one minimum to the other", ylabel=title)
    panels[0].set_yscale("log")
    panels[1].legend()
    return figure
