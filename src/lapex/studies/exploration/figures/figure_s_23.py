import textwrap

from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale
from lapex.records import Record
from lapex.report import dot_plots, style
from lapex.report.names import label, problem_order
from lapex.studies.exploration.settings import ABLATION_START
from lapex.studies.exploration.tables import table_s_8

TITLE = "The ablation in the maze"
CAPTION = (
    "The final coverage after one group of settings is changed. Dots are seeds and bars are means. "
    "The dashed line is the explorer's mean at the start. A row is empty where the change doesn't "
    "apply to the explorer, or wasn't run."
)
READS = largest_scale(table_s_8.READS)


def draw(runs: list[Record]) -> Figure:
    per_seed = table_s_8.gather(runs).query("metric == 'coverage'")
    if per_seed.empty:
        raise style.NothingToDraw("Every run diverged")
    changes = sorted(per_seed.problem.unique(), key=problem_order)
    explorers = dot_plots.rows_of(per_seed)
    height = 1.1 + 0.38 * len(changes)
    figure, (panels,) = style.subplots(1, len(explorers), height, sharex=True, sharey=True)
    for axes, (method, utility) in zip(panels, explorers, strict=True):
        own = per_seed[(per_seed.method == method) & (per_seed.utility == utility)]
        for place, change in enumerate(changes):
            values = own.value[own.problem == change]
            dot_plots.draw_row(axes, place, values, label(change), style.colour(method))
        if len(start := own.value[own.problem == ABLATION_START]):
            dot_plots.draw_baseline(axes, start.mean(), "The start's mean")
        dot_plots.label_rows(axes, [textwrap.fill(label(change), 26) for change in changes])
        axes.set_title(f"{textwrap.fill(label(method), 14)}\n{label(utility)}")
    figure.supxlabel("Maze covered, %")
    return figure
