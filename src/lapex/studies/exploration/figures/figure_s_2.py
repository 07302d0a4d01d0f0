import numpy as np
from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale
from lapex.records import Record
from lapex.report import dot_plots, style
from lapex.studies.exploration import scores
from lapex.studies.exploration.tables import table_4_2

TITLE = "Learning and exploring on MountainCar"
CAPTION = (
    "Not in the thesis. On the left is the evaluator's success, as a mean over seeds. Where it is "
    "100 for several explorers, it can't rank them. On the right, dots are seeds and bars are "
    "means, and a run that never arrives is drawn at its whole length. Look at whether the gaps "
    "between explorers exceed those between seeds."
)
READS = largest_scale(table_4_2.READS)


def draw(runs: list[Record]) -> Figure:
    per_seed = scores.gather(runs)
    rows = dot_plots.rows_of(per_seed)
    figure, ((success, steps),) = style.subplots(1, 2, 1.2 + 0.26 * len(rows), sharey=True)
    dot_plots.draw_seeds(steps, per_seed[per_seed.metric == "steps_to_flag"], rows)
    style.use_log_scale(steps, "x")
    steps.set(title="The first flag while exploring", xlabel="Exploration steps (log scale)")
    success.set(title="Evaluation episodes that reach the flag, %", xlabel="Exploration steps")
    evaluated = per_seed[per_seed.metric == "success"]
    if evaluated.empty:
        style.say_not_run(success)
        return figure
    means = evaluated.pivot_table("value", ["method", "utility"], "step").reindex(rows)
    shades = {"cmap": "Blues", "vmin": 0, "vmax": 200, "edgecolor": "white"}  # light, for the text
    places = np.arange(means.shape[1]), np.arange(len(rows))
    success.pcolormesh(*places, means.to_numpy(), gid="success", **shades)
    for (row, column), value in np.ndenumerate(means.to_numpy()):
        success.text(column, row, f"{value:.0f}".replace("nan", ""), ha="center", va="center")
    success.set_xticks(places[0], [f"{step:,}" for step in means])
    return figure
