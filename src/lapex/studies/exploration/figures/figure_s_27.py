from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale
from lapex.records import Record
from lapex.report import dot_plots, style, thesis_values
from lapex.studies.exploration import scores
from lapex.studies.exploration.tables import table_b_1

TITLE = "Table B.1, ours and the thesis's"
CAPTION = (
    "How badly each explorer's own model ranks its errors, as a mean over both tasks. Further left "
    "is better. The thesis doesn't give its units, so the two panels compare in their order only."
)
READS = largest_scale(table_b_1.READS)
METRIC = "average_ause_sum"


def draw(runs: list[Record]) -> Figure:
    per_seed = scores.gather(runs)
    rows = dot_plots.rows_of(per_seed)
    figure, ((ours, theirs),) = style.subplots(1, 2, 0.9 + 0.36 * len(rows), sharey=True)
    dot_plots.draw_seeds(ours, per_seed[per_seed.metric == METRIC], rows)
    dot_plots.draw_thesis(theirs, thesis_values.final("B.1", "half_cheetah", METRIC), rows)
    theirs.grid(axis="y", color=dot_plots.ROW_LINES)
    for axes, whose in ((ours, "Our"), (theirs, "The thesis's")):
        axes.set_xlabel(f"{whose} AUSE (sum)")
        axes.set_xlim(0, 1.08 * axes.get_xlim()[1])
    dot_plots.add_key_with_thesis(figure)
    return figure
