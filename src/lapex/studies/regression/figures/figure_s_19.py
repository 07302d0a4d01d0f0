from matplotlib.figure import Figure

from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.records import Record
from lapex.report import dot_plots, scores, style
from lapex.report.trivial_baselines import constant_gaussian_nll
from lapex.studies.regression.settings import UCI_BENCHMARK

TITLE = "Test NLL over fresh splits"
CAPTION = (
    "Each dot is one split of the data and each bar a mean. Further left is better, and each panel "
    "has its own axis. The dashed line in the first three panels is a constant Gaussian, which "
    "ignores its input. The last panel has other splits, with more training rows."
)
PANELS = {
    ("simulated_resampled", "nll"): "Simulated,\nall test points",
    ("simulated_resampled", "nll_out"): "Simulated, away from\nthe training points",
    ("boston_resampled", "nll"): "Boston,\nthe thesis's recipe",
    (UCI_BENCHMARK, "nll"): "Boston,\nlapex's default recipe",
}
READS = largest_scale(runs_of([problem for problem, _ in PANELS], "metrics"))


def draw(runs: list[Record]) -> Figure:
    per_seed = scores.gather_from_headers(runs)
    rows = dot_plots.rows_of(per_seed)
    figure, grid = style.subplots(2, 2, 1 + 0.22 * len(rows), sharey=True)
    for axes, ((problem, metric), title) in zip(grid.flat, PANELS.items(), strict=True):
        shown = per_seed[(per_seed.problem == problem) & (per_seed.metric == metric)]
        dot_plots.draw_seeds(axes, shown, rows)
        axes.set(title=title, xlabel="NLL, nats")
        if len(shown) and problem != UCI_BENCHMARK:
            constant = constant_gaussian_nll(problem, shown.seed.unique(), metric[len("nll") :])
            dot_plots.draw_baseline(axes, constant, "Constant Gaussian")
        if len(shown) and 0 < 4 * shown.value.min() < shown.value.max():
            style.use_log_scale(axes, "x")
            axes.set_xlabel("NLL, nats (log scale)")
    return figure
