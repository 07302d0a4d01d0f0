import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import dot_plots, style
from lapex.report.names import explorer_label
from lapex.studies.survey import plots, ranking, scores
from lapex.studies.survey.settings import family_of

TITLE = "Quality and cost"
CAPTION = (
    "The excess is the test NLL minus that of the best entry with all the seeds, as a mean over "
    "paired seeds. Further left is better. A dot is hollow if its 95% interval lies above zero, "
    "and a triangle is beyond the axis. The dashed line is the constant prediction, where it is "
    "within the axis. The times are on the digits: one fit without the tuning, and a prediction of "
    "250 rows."
)
READS = plots.LEADERBOARD
PANELS = {
    ("simulated", "excess_nll_in"): "Simulated,\nin range",
    ("simulated", "excess_nll_out"): "Simulated,\noutside",
    ("boston", "excess_nll"): "Boston",
    ("digits", "excess_nll"): "Digits",
    ("digits", "excess_nll_rotation"): "Rotated\ndigits",
    ("digits", "fit_seconds"): "Training",
    ("digits", "predict_ms"): "Prediction",
}
COSTS = {"fit_seconds": "s (log)", "predict_ms": "ms (log)"}
CONSTANT = ("constant", "")


def draw(runs: list[Record]) -> Figure:
    cells = ranking.summarise(scores.gather(runs)).set_index(ranking.ENTRY)
    rows = sorted({*cells.index}, key=lambda entry: plots.sort_key(*entry))
    figure, grid = style.subplots(2, 4, 0.9 + 0.155 * len(rows), sharey=True)
    grid[-1, -1].set_visible(False)
    for axes, ((problem, metric), title) in zip(grid.flat, PANELS.items(), strict=False):
        dot_plots.name_rows(axes, rows, size=style.SMALL_TEXT)
        axes.set_title(title, fontsize=9)
        axes.set_xlabel(COSTS.get(metric, "Excess"), fontsize=9)
        shown = cells[(cells.problem == problem) & (cells.metric == metric)]
        if shown.empty:
            style.say_not_run(axes)
        elif metric in COSTS:
            shown = shown.assign(value=shown.value.clip(lower=0.01), low=0)
            _draw_means(axes, shown, rows, shown.value.max())
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.minorticks_off()
        else:
            _draw_means(axes, shown, rows, end := _end_of_axis(shown.value))
            if CONSTANT in shown.index and shown.value[CONSTANT] <= end:
                dot_plots.draw_baseline(axes, shown.value[CONSTANT], "Constant prediction")
    return figure


def _end_of_axis(values: pd.Series) -> float:
    """Without a limit, a few outliers would squeeze the rest together."""
    return 1.5 * values.quantile(0.8)


def _draw_means(axes: Axes, cells: pd.DataFrame, rows: list[dot_plots.Row], end: float) -> None:
    for (method, option), mean, low in cells[["value", "low"]].itertuples():
        colour = style.colour(plots.FAMILIES.get(family_of(method), method))
        name = explorer_label(method, option)
        if mean > end:
            name += " (beyond the axis)"
        place, marker = rows.index((method, option)), ">" if mean > end else "o"
        fill = "white" if low > 0 else colour
        axes.plot(min(mean, end), place, marker, ms=5, mew=1.2, color=colour, mfc=fill, gid=name)
