from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.records import Record
from lapex.report import dot_plots, scores, style, thesis_values
from lapex.report.names import label

TITLE = "Table 3.1, ours and the thesis's"
CAPTION = (
    "Each method's scores on the thesis's own split of the data. Further left is better. The "
    "thesis has one run of each method, so its diamond should fall among our dots."
)
PROBLEMS = ("simulated", "boston")
METRICS = {"nll": "NLL", "rmse": "RMSE", "ause_sum": "AUSE (sum)"}
READS = largest_scale(runs_of(PROBLEMS, "metrics"))


def draw(runs: list[Record]) -> Figure:
    per_seed = scores.gather_from_headers(runs)
    rows = dot_plots.rows_of(per_seed)
    height = 0.9 + 0.24 * len(rows)
    figure, grid = style.subplots(len(PROBLEMS), len(METRICS), height, sharey=True)
    for panels, problem in zip(grid, PROBLEMS, strict=True):
        for axes, (metric, name) in zip(panels, METRICS.items(), strict=True):
            shown = per_seed[(per_seed.problem == problem) & (per_seed.metric == metric)]
            dot_plots.draw_seeds(axes, shown, rows)
            dot_plots.draw_thesis(axes, thesis_values.final("3.1", problem, metric), rows)
            axes.set(title=label(problem), xlabel=name)
    dot_plots.add_key_with_thesis(figure)
    return figure
