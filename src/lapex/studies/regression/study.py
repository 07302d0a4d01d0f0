"""Declares the regression study: its runs and its sections of the report."""

from collections.abc import Iterator
from itertools import product

from lapex.pipeline.call import Call
from lapex.pipeline.inputs import runs_of
from lapex.pipeline.runs import RunFile, name_seeds
from lapex.pipeline.selection import Selection, is_plugin
from lapex.pipeline.study import Section, Study
from lapex.studies.regression.settings import UCI_BENCHMARK, RegressionSettings
from lapex.studies.regression.stages import (
    CompareCurvatures,
    IllustrateCurvature,
    Metrics,
    TrainEstimator,
)

SECTIONS = [
    Section(
        "regression",
        "Regression",
        "figure_s_18 figure_s_19 table_3_1 table_s_1 figure_3_4 figure_3_5 figure_3_6 figure_s_1 "
        "figure_b_1 figure_b_2",
        "These comparisons give each seed a split of its own. The default recipe is that of "
        "lapex.fit, and the other two have the thesis's. The constant Gaussian has the mean and "
        "variance of the training targets, whatever the input. Outside the training range the "
        "simulated noise is larger than any inside it, which no method can know, so wide "
        "predictions do well there.",
        question="Which method gives a regression network the best predictive distribution?",
        main_figure="figure_s_19",
    ),
    Section("laplace", "The Laplace approximation", "figure_3_1 figure_3_2 table_s_5"),
]
LINEARISED = ("laplace_full", "laplace_last", "laplace_subnet")


def grid(call: Call, selection: Selection) -> Iterator[RunFile]:
    """List the runs. One job has all of a method's seeds, since each takes a second or two."""
    settings: RegressionSettings = call.config.regression
    uci = call.config.compare.yardstick
    plugins = list(filter(is_plugin, selection.methods))
    for problems, methods, seeds in (
        (settings.problems, [*settings.methods, *plugins], settings.seeds),
        ([UCI_BENCHMARK], [*uci.methods, *plugins], range(uci.splits)),
    ):
        for problem, method, stage in product(problems, methods, ("predictions", "metrics")):
            yield RunFile(call.scale, problem, method, name_seeds(selection.seeds or seeds), stage)
    linearised = [method for method in settings.methods if method in LINEARISED]
    for problem, method in product(settings.problems, linearised):
        seeds_name = name_seeds(selection.seeds or settings.seeds)
        # These train their own networks, so they aren't a part of the method's run in Table 3.1.
        yield RunFile(call.scale, problem, f"{method}-curvatures", seeds_name, "curvature_choices")
    yield RunFile(call.scale, "simulated", "map", "seed_0", "curvature")


STUDY = Study(
    name="regression",
    position=1,
    config={"regression": RegressionSettings},
    stages=[TrainEstimator, Metrics, IllustrateCurvature, CompareCurvatures],
    grid=grid,
    grid_keys=["regression.problems", "regression.methods"],
    sections=SECTIONS,
    claim_scores=["regression"],
    resampled_runs=runs_of(["simulated", "boston"], "predictions"),
    opening_figure="figure_s_18",
    is_in_thesis=True,
)
