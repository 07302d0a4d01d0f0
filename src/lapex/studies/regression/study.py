"""Declares the regression study and its runs."""

from collections.abc import Iterator
from itertools import product

from lapex.pipeline.call import Call
from lapex.pipeline.inputs import runs_of
from lapex.pipeline.runs import RunFile, name_seeds
from lapex.pipeline.selection import Selection, is_plugin
from lapex.pipeline.study import Study
from lapex.studies.regression.sections import SECTIONS
from lapex.studies.regression.settings import UCI_BENCHMARK, RegressionSettings
from lapex.studies.regression.stages import (
    CompareCurvatures,
    IllustrateCurvature,
    Metrics,
    TrainEstimator,
)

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
