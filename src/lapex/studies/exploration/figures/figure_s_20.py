from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale
from lapex.records import Record
from lapex.report import dot_plots, style
from lapex.studies.exploration import scores
from lapex.studies.exploration.tables import table_4_4

TITLE = "The return and the task error on HalfCheetah"
CAPTION = (
    "Each explorer's final return beside its task error. Dots are seeds and bars are means. The "
    "task error has a log scale, so that the large errors of the baselines don't squeeze the "
    "others together."
)
READS = largest_scale(table_4_4.READS)
PANELS = {
    "average": "Average return\n(higher is better)",
    "task_error": f"Task error on {' and '.join(scores.TASK_ERROR_TASKS)}\n(lower is better)",
}


def draw(runs: list[Record]) -> Figure:
    per_seed = scores.gather(runs)
    final = per_seed[per_seed.metric.isin(PANELS) & (per_seed.step == per_seed.step.max())]
    if final.empty:
        raise style.NothingToDraw("No run has been scored at its last checkpoint")
    rows = dot_plots.rows_of(final[final.metric == "task_error"]) or dot_plots.rows_of(final)
    figure, (panels,) = style.subplots(1, 2, 0.8 + 0.36 * len(rows), sharey=True)
    for axes, (metric, name) in zip(panels, PANELS.items(), strict=True):
        dot_plots.draw_seeds(axes, final[final.metric == metric], rows)
        axes.set_xlabel(name)
    if (final.metric == "task_error").any():
        style.use_log_scale(panels[1], "x")
    return figure
