import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from lapex.pipeline.inputs import largest_scale
from lapex.records import Record
from lapex.report import style
from lapex.report.learning_curves import add_key, draw_learning_curves
from lapex.studies.exploration import scores
from lapex.studies.exploration.tables import table_4_4

TITLE = "Learning curves on HalfCheetah"
CAPTION = (
    "Thick lines are means, and thin lines are single seeds. The baselines on the right are run "
    "here, where the thesis copied them from the MAX paper. MAX is the ensemble with the Rényi "
    "utility. Every point of a curve has the same evaluator. That is costly, so at the laptop "
    "scale only some explorers have curves of returns. A curve leaves out the seeds that have only "
    "a final return, so it can end away from Table 4.4's mean. The planner is ours. Look at "
    "whether the seeds of different explorers overlap. Each panel of task errors has its own log "
    "scale, which spans the means."
)
READS = largest_scale(table_4_4.READS)
THESIS_UTILITIES = ("renyi", "entropy", "variance")
ROWS = {
    "running": "Running return",
    "flipping": "Flipping return",
    "average": "Average return",
    "task_error": "Task error, standardised RMSE",
}


def draw(runs: list[Record]) -> Figure:
    frame = scores.gather([run for run in runs if not _has_smaller_budget(run)])
    in_thesis = frame.utility.isin(THESIS_UTILITIES)
    is_max = (frame.method == "ensemble") & (frame.utility == "renyi")
    sides = {
        "The thesis's explorers": frame[in_thesis],
        "MAX, the baselines and our planner": frame[~in_thesis | is_max],
    }
    rows = [metric for metric in ROWS if metric != "task_error" or metric in {*frame.metric}]
    figure, grid = style.subplots(len(rows), 2, height=3.1, sharex=True)
    for column, (title, side) in zip(grid.T, sides.items(), strict=True):
        for axes, metric in zip(column, rows, strict=True):
            draw_learning_curves(axes, _curves(side), metric)
            if not axes.lines:
                style.say_not_run(axes)
            elif metric == "task_error":
                _span_the_means(axes)
            axes.set(xlabel="Exploration steps", ylabel=ROWS[metric])
        column[0].set_title(title)
        add_key(column)
    for (left, right), metric in zip(grid, rows, strict=True):
        if metric != "task_error":
            ends = [*left.get_ylim(), *right.get_ylim()]
            left.set_ylim(right.set_ylim(min(ends), max(ends)))
    return figure


def _span_the_means(axes: Axes) -> None:
    """Limit the axis to the mean curves, since one seed's early error would flatten them all."""
    curves = [line for line in axes.lines if not str(line.get_label()).startswith("_")]
    means = np.concatenate([line.get_ydata() for line in curves])
    style.use_log_scale(axes, "y")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 2.5, 3, 4, 5, 7)))
    axes.set_ylim(0.92 * means.min(), 1.08 * means.max())


def _has_smaller_budget(run: Record) -> bool:
    """Whether a run was evaluated on a reduced budget, which would exaggerate a curve's rise."""
    settings = run.header["settings"]
    if run.kind != "evaluation" or "early_budget" not in settings["evaluation"]:
        return False
    return run.header["step"] < settings["exploration"]["schedule"]["steps"]


def _curves(frame: pd.DataFrame) -> pd.DataFrame:
    """Leave out the runs that were scored only at the end, unless all of them were."""
    frame = frame[frame.step.notna()]
    points = frame.groupby(["method", "utility", "metric", "seed"]).step.transform("size")
    return frame[(points > 1) | (points.groupby(frame.metric).transform("max") == 1)]
