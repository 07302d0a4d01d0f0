from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import style
from lapex.report.names import label, order
from lapex.studies.active_learning import scores
from lapex.studies.active_learning.figures import figure_s_17

TITLE = "Chosen rows against random picks"
CAPTION = (
    "Paired differences, as means over seeds with 95% intervals. Look at which intervals lie "
    "wholly left of zero, where choosing the rows helps. A difference of −0.1 is an RMSE about 10% "
    "lower. The intervals aren't corrected for their number."
)
READS = figure_s_17.READS
OFFSETS = {"top_variances": -0.16, "select": 0.16}


def draw(runs: list[Record]) -> Figure:
    cells = scores.summarise(scores.gather(runs))
    cells = cells[cells.metric == "minus_random_picks"]
    if cells.empty:
        raise style.NothingToDraw("No strategy has been run beside random picks")
    problems = [
        name for name in (scores.ALL_PROBLEMS, *scores.PROBLEMS) if name in {*cells.problem}
    ]
    methods = sorted({*cells.method}, key=order)
    height = 1.3 + 0.32 * len(problems)
    figure, (panels,) = style.subplots(1, len(methods), height, sharex=True, sharey=True)
    for axes, method in zip(panels, methods, strict=True):
        for strategy, rows in cells[cells.method == method].groupby("utility"):
            places = rows.problem.map(problems.index) + OFFSETS[strategy]
            colour = style.INK if strategy == "select" else "#9a9a9a"
            name, marker = label(strategy), figure_s_17.LINES[strategy][1]
            axes.hlines(places, rows.low, rows.high, colour, gid=f"{name}, interval")
            axes.plot(rows.value, places, marker, color=colour, gid=name, label=name)
        axes.axvline(0, color=style.INK, linewidth=0.8)
        axes.set_yticks(range(len(problems)), map(label, problems))
        axes.set(xlabel="Log RMSE, minus that of random picks", ylim=(len(problems) - 0.5, -0.5))
        axes.set_title(label(method))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure
