from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import style
from lapex.report.names import label, order
from lapex.studies.active_learning import scores
from lapex.studies.active_learning.figures import figure_s_17

TITLE = "Chosen rows against random picks"
CAPTION = (
    "The change in test error when the network chooses its rows, as means over paired seeds with "
    "95% intervals. Left of zero, choosing helps. A difference of −0.1 is an RMSE about 10% lower. "
    "The intervals aren't corrected for their number."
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
        axes.set(title=label(method), ylim=(len(problems) - 0.5, -0.5))
    figure.supxlabel("Log RMSE, minus that of random picks")
    style.key_above(figure, panels[0], columns=2)
    return figure
