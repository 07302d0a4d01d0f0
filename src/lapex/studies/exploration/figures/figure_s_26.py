from matplotlib.figure import Figure

from lapex.records import Record
from lapex.report import dot_plots, style, thesis_values
from lapex.studies.exploration import scores
from lapex.studies.exploration.figures import figure_4_8

TITLE = "Table 4.4, ours and the thesis's"
CAPTION = (
    "The return that the evaluator reaches with each explorer's data. Further right is better. "
    "Ours are at the last checkpoint. The thesis's are means of three runs at the best of ten "
    "checkpoints, which raises them somewhat."
)
READS = figure_4_8.READS
TASKS = ("running", "flipping")


def draw(runs: list[Record]) -> Figure:
    final = scores.at_the_end(scores.gather(runs))
    final = final[final.metric.isin(TASKS)]
    if final.empty:
        raise style.NothingToDraw("No run has been scored at its last checkpoint")
    rows = dot_plots.rows_of(final)
    figure, (panels,) = style.subplots(1, len(TASKS), 0.9 + 0.36 * len(rows), sharey=True)
    for axes, task in zip(panels, TASKS, strict=True):
        in_thesis = thesis_values.final("4.4", "half_cheetah", f"{task}_best")
        dot_plots.draw_seeds(axes, final[final.metric == task], rows)
        dot_plots.draw_thesis(axes, in_thesis, rows)
        axes.set_xlabel(f"{task.title()} return")
    dot_plots.add_key_with_thesis(figure)
    return figure
