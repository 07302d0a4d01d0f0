import numpy as np
from matplotlib.figure import Figure

from lapex.metrics.intervals import LEVELS, coverage
from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.records import Record
from lapex.report import style
from lapex.report.names import label
from lapex.studies.regression.settings import THESIS_PROBLEMS
from lapex.support.registry import PROBLEMS

TITLE = "Calibration and interval coverage"
CAPTION = (
    "On the left is how much more often than it should each method's interval holds a test point. "
    "A curve under zero is overconfident. On the right, in the same colours, is each seed's "
    "coverage at the widest of those levels, with a bar at the mean."
)
READS = largest_scale(runs_of(THESIS_PROBLEMS, "predictions"))


def draw(runs: list[Record]) -> Figure:
    problems = [name for name in PROBLEMS if any(run.header["problem"] == name for run in runs)]
    figure, grid = style.subplots(len(problems), 2, height=2.1, sharex="col")
    for (curves, dots), problem in zip(grid, problems, strict=True):
        compared = [run for run in style.in_order(runs) if run.header["problem"] == problem]
        for place, run in enumerate(compared):
            name, colour = style.name_of(run), style.colour(run.header["method"])
            coverages = [
                100 * coverage(s["y_test"], s["mean"], s["aleatoric"] + s["epistemic"], LEVELS)
                for s in style.by_seed(run)
            ]
            if coverages:
                mean, widest = np.mean(coverages, 0), np.array(coverages)[:, -1]
                style.line(curves, 100 * LEVELS, mean - 100 * LEVELS, name, colour)
                dots.plot(widest, 0 * widest + place, "o", ms=4, alpha=0.5, color=colour, gid=name)
                dots.plot(mean[-1], place, "|", ms=14, mew=2, color=colour)
        curves.axhline(0, linestyle=":", color=style.INK, linewidth=1)
        curves.set(title=label(problem), xlabel="Nominal level, %")
        curves.set_ylabel("Coverage minus\nthe level, points")
        dots.tick_params(labelbottom=True)
        curves.tick_params(labelbottom=True)
        dots.axvline(100 * LEVELS[-1], linestyle=":", color=style.INK, linewidth=1)
        dots.set_yticks(range(len(compared)), map(style.name_of, compared))
        dots.set(
            xlabel=f"Coverage at {LEVELS[-1]:.0%}, %",
            ylim=(len(compared) - 0.5, -0.5),
        )
    return figure
