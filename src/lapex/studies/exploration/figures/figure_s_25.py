from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale
from lapex.records import Record
from lapex.report import dot_plots, style, thesis_values
from lapex.studies.exploration import scores
from lapex.studies.exploration.tables import table_4_3

TITLE = "Table 4.3, ours and the thesis's"
CAPTION = (
    "The share of the maze that each explorer has covered at the end of its run. Each of the "
    "thesis's values is a mean of three runs."
)
READS = largest_scale(table_4_3.READS)


def draw(runs: list[Record]) -> Figure:
    final = scores.gather(runs).query("metric == 'coverage'")
    rows = dot_plots.rows_of(final)
    figure, ((axes,),) = style.subplots(1, 1, 0.9 + 0.36 * len(rows))
    dot_plots.draw_seeds(axes, final, rows)
    dot_plots.draw_thesis(axes, thesis_values.final("4.3", "ant_maze", "coverage"), rows)
    axes.set_xlabel("Maze covered, %")
    dot_plots.add_key_with_thesis(figure)
    return figure
