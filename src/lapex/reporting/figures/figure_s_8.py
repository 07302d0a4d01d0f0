"""Every classifier's reliability diagram on the digits."""

from matplotlib.figure import Figure

from lapex.records import Record
from lapex.reporting import style, survey_plots
from lapex.reporting.reliability import draw_reliability


def draw(runs: list[Record]) -> Figure:
    entries = survey_plots.entries(runs, "digits")
    if not entries:
        return style.message("Not run")
    figure, panels = survey_plots.small_multiples([run for run, _ in entries], 1.6)
    for axes, (run, seeds) in zip(panels, entries, strict=True):
        draw_reliability(axes, [arrays["reliability"] for arrays in seeds], run)
    figure.supxlabel("Confidence, %", fontsize=10)
    figure.supylabel("Accuracy, %", fontsize=10)
    return figure
