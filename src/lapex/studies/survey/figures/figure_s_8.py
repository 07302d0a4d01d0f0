from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report.reliability import draw_reliability
from lapex.studies.survey import plots

TITLE = "Reliability on the digits"
CAPTION = (
    "The seeds' test digits together, in bins of confidence. A larger dot holds more digits. Under "
    "the diagonal is overconfident."
)
READS = plots.LEADERBOARD


def draw(runs: list[Record]) -> Figure:
    entries = plots.entries(runs, "digits")
    figure, panels = plots.small_multiples([run for run, _ in entries], 1.35)
    for axes, (run, seeds) in zip(panels, entries, strict=True):
        draw_reliability(axes, [arrays["reliability"] for arrays in seeds], run)
    figure.supxlabel("Confidence, %")
    figure.supylabel("Accuracy, %")
    return figure
