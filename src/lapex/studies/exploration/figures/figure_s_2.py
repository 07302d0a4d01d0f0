from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale
from lapex.records import Record
from lapex.report import dot_plots, style, thesis_values
from lapex.studies.exploration import scores
from lapex.studies.exploration.tables import table_4_2

TITLE = "Table 4.2, ours and the thesis's"
CAPTION = (
    "On the left is how often the evaluator's policies reach the flag. Ours are at the last "
    "checkpoint, and the thesis's at its best one. On the right is a score of our own: the steps "
    "until the explorer itself first reaches the flag. A run that never does is drawn at its whole "
    "length."
)
READS = largest_scale(table_4_2.READS)


def draw(runs: list[Record]) -> Figure:
    final = scores.at_the_end(scores.gather(runs))
    rows = dot_plots.rows_of(final)
    figure, ((success, steps),) = style.subplots(1, 2, 1 + 0.36 * len(rows), sharey=True)
    dot_plots.draw_seeds(success, final[final.metric == "success"], rows)
    dot_plots.draw_thesis(success, thesis_values.final("4.2", "mountain_car", "success_best"), rows)
    success.set(xlabel="Episodes that\nreach the flag, %", xlim=(-6, 106))
    dot_plots.draw_seeds(steps, final[final.metric == "steps_to_flag"], rows)
    style.use_log_scale(steps, "x")
    steps.set_xlabel("Steps to the first flag\n(log scale)")
    dot_plots.add_key_with_thesis(figure)
    return figure
