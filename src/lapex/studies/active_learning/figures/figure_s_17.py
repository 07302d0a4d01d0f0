from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.records import Record
from lapex.report import style
from lapex.report.names import explorer_label, label
from lapex.studies.active_learning import scores
from lapex.studies.active_learning.settings import ACTIVE_LEARNING

TITLE = "Learning curves of active learning"
CAPTION = (
    "The natural log of the test RMSE, in standard deviations of the test labels, as means over "
    "seeds. Each panel has its own vertical scale. Table S.4 has the intervals of the differences."
)
READS = largest_scale(runs_of([ACTIVE_LEARNING], "curves"))
LINES = {"random_picks": (":", "o"), "top_variances": ("--", "^"), "select": ("-", "s")}
COLUMNS = 2


def draw(runs: list[Record]) -> Figure:
    curves = scores.curves(runs)
    if curves.empty:
        raise style.NothingToDraw("Every seed diverged")
    problems = [name for name in scores.PROBLEMS if name in set(curves.problem)]
    rows = -(-len(problems) // COLUMNS)
    figure, panels = style.subplots(rows, min(len(problems), COLUMNS), 2.3)
    for unused in panels.flat[len(problems) :]:
        unused.remove()
    for axes, problem in zip(panels.flat, problems, strict=False):
        shown = curves[curves.problem == problem].astype({"step": int})
        for (method, strategy), curve in shown.groupby(["method", "utility"]):
            name, means = explorer_label(method, strategy), curve.groupby("step").value.mean()
            line, marker = LINES[strategy]
            look = {"color": style.colour(method), "linestyle": line, "marker": marker}
            axes.plot(means.index, means, gid=name, label=name, markersize=4, **look)
        axes.set(title=label(problem), xlabel="Labelled rows", ylabel="Log test RMSE")
        axes.set_xticks(shown.step.unique())
    key = panels[0, 0].get_legend_handles_labels()
    figure.legend(*key, loc="outside upper center", ncols=curves.method.nunique(), handlelength=2.5)
    return figure
