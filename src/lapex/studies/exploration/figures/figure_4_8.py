import pandas as pd
from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.records import Record
from lapex.report import style
from lapex.report.learning_curves import add_key, draw_learning_curves
from lapex.studies.exploration import scores

TITLE = "Learning curves on HalfCheetah"
CAPTION = (
    "The return that the evaluator reaches with an explorer's data, against the amount of that "
    "data. Thick lines are means, which end at Table 4.4's final values, and thin lines are single "
    "seeds. The last point may have more seeds than the others. An explorer that is evaluated only "
    "at the end has no curve. The thesis copied its baselines from another paper, and here they "
    "are run."
)
READS = largest_scale(runs_of(["half_cheetah"], "exploration", "evaluation"))
THESIS_UTILITIES = ("renyi", "entropy", "variance")
ROWS = {"running": "Running return", "flipping": "Flipping return", "average": "Average return"}


def draw(runs: list[Record]) -> Figure:
    frame = _curves(scores.gather([run for run in runs if not _has_smaller_budget(run)]))
    in_thesis = frame.utility.isin(THESIS_UTILITIES)
    is_max = (frame.method == "ensemble") & (frame.utility == "renyi")
    sides = {
        "The thesis's explorers": frame[in_thesis],
        "MAX and the others": frame[~in_thesis | is_max],
    }
    figure, grid = style.subplots(len(ROWS), 2, height=2.3, sharex=True, sharey="row")
    for column, (title, side) in zip(grid.T, sides.items(), strict=True):
        for axes, (metric, name) in zip(column, ROWS.items(), strict=True):
            draw_learning_curves(axes, side, metric)
            if not axes.lines:
                style.say_not_run(axes)
            axes.set_ylabel(name)
            axes.label_outer()
        column[0].set_title(title)
        add_key(column)
    return figure


def _has_smaller_budget(run: Record) -> bool:
    """Whether a run was evaluated on a reduced budget, which would exaggerate a curve's rise."""
    settings = run.header["settings"]
    if run.kind != "evaluation" or "early_budget" not in settings["evaluation"]:
        return False
    return run.header["step"] < settings["exploration"]["schedule"]["steps"]


def _curves(frame: pd.DataFrame) -> pd.DataFrame:
    """Leave out the explorers that were scored only at the end, unless all of them were."""
    frame = frame[frame.step.notna()]
    points = frame.groupby(["method", "utility", "metric"]).step.transform("nunique")
    return frame[(points > 1) | (points.groupby(frame.metric).transform("max") == 1)]
