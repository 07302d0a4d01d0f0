"""Declares the regression study: its runs and its sections of the report."""

from collections.abc import Iterator
from itertools import product

from lapex.pipeline.call import Call
from lapex.pipeline.runs import RunFile, name_seeds
from lapex.pipeline.selection import Selection
from lapex.pipeline.study import Section, Study
from lapex.registry import UCI_BENCHMARK
from lapex.studies.regression.settings import RegressionSettings
from lapex.studies.regression.stages import ComputeMetrics, IllustrateCurvature, TrainEstimator

SECTIONS = [
    Section("laplace", "The Laplace approximation", "figure_3_1 figure_3_2"),
    Section(
        "regression",
        "Regression",
        "figure_3_4 table_3_1 figure_3_5 figure_3_6 figure_b_1 figure_b_2 figure_s_1 table_s_1",
    ),
]


def grid(call: Call, selection: Selection) -> Iterator[RunFile]:
    """List the runs. One job has all of a method's seeds, since each takes a second or two."""
    settings: RegressionSettings = call.config.regression
    uci = call.config.compare.yardstick
    for problems, methods, seeds in (
        (settings.problems, settings.methods, settings.seeds),
        ([UCI_BENCHMARK], uci.methods, range(uci.splits)),
    ):
        for problem, method, stage in product(problems, methods, ("predictions", "metrics")):
            yield RunFile(call.scale, problem, method, name_seeds(selection.seeds or seeds), stage)
    yield RunFile(call.scale, "simulated", "map", "seed_0", "curvature")


STUDY = Study(
    name="regression",
    position=1,
    config={"regression": RegressionSettings},
    stages=[TrainEstimator, ComputeMetrics, IllustrateCurvature],
    grid=grid,
    sections=SECTIONS,
    claim_scores=["regression"],
    is_in_thesis=True,
)
