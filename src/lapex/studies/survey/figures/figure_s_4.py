import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lapex.records import Record
from lapex.registry import METHODS
from lapex.reporting import dot_plots, style
from lapex.reporting.names import explorer_label
from lapex.studies.survey import plots
from lapex.studies.survey.baselines import trivial_nll

TITLE = "Quality and cost"
CAPTION = (
    "Means over seeds, coloured by family, and further left is better. The dashed line is a "
    "constant Gaussian or uniform probabilities, and is drawn where it is within the axis. Look at "
    "how many methods are to its right. A triangle is beyond the axis. Training is one fit, "
    "without the tuning, and a prediction is of 250 rows."
)
READS = plots.LEADERBOARD
PANELS = {
    ("simulated", "nll_in"): "Simulated, in the\ntraining range",
    ("simulated", "nll"): "Simulated,\nall test points",
    ("boston", "nll"): "Boston",
    ("digits", "nll"): "Digits",
    ("digits", "nll_rotation"): "Rotated\ndigits",
    ("digits", "fit_seconds"): "Training\non the digits",
    ("digits", "predict_ms"): "Prediction\non the digits",
}
COSTS = {"fit_seconds": "Seconds (log)", "predict_ms": "ms (log)"}


def draw(runs: list[Record]) -> Figure:
    tables = {problem: plots.mean_scores(runs, problem) for problem in {key[0] for key in PANELS}}
    listed = {entry for table in tables.values() for entry in table.index}
    rows = sorted(listed, key=lambda entry: plots.sort_key(*entry))
    figure, (panels,) = style.subplots(1, len(PANELS), 1.1 + 0.17 * len(rows), sharey=True)
    for axes, ((problem, metric), title) in zip(panels, PANELS.items(), strict=True):
        dot_plots.name_rows(axes, rows, size=8.5)
        axes.set_title(title, fontsize=9)
        axes.set_xlabel(COSTS.get(metric, "NLL, nats"), fontsize=9)
        if metric not in tables[problem]:
            style.say_not_run(axes)
            continue
        means = tables[problem][metric].dropna()
        if metric in COSTS:
            _draw_means(axes, means.clip(lower=1e-3), rows, means.max())
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
            axes.minorticks_off()
        else:
            _draw_means(axes, means, rows, end := _end_of_axis(means))
            if (trivial := trivial_nll(problem, metric, runs[0].header["seeds"])) <= end:
                dot_plots.draw_baseline(axes, trivial, "Trivial baseline")
    return figure


def _end_of_axis(values: pd.Series) -> float:
    """Without a limit, one outlier would squeeze the rest together."""
    low, high = values.quantile([0.1, 0.9])
    return high + (high - low) / 2


def _draw_means(axes: Axes, means: pd.Series, rows: list[dot_plots.Row], end: float) -> None:
    for (method, option), mean in means.items():
        colour = style.colour(plots.FAMILIES.get(METHODS[method].family, method))
        name = explorer_label(method, option) + " (beyond the axis)" * bool(mean > end)
        place, marker = rows.index((method, option)), ">" if mean > end else "o"
        axes.plot(min(mean, end), place, marker, ms=5, color=colour, gid=name)
