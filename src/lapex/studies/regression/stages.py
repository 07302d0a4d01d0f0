"""The stages of chapter 3. They are cheap, so they run before those of chapter 4."""

from dataclasses import replace

from lapex.estimators import cost
from lapex.pipeline.selection import Selection
from lapex.pipeline.stage import Stage
from lapex.studies.regression.settings import UCI_BENCHMARK
from lapex.studies.regression.specs import DataSpec, TrainingSpec
from lapex.support.rates import Rates
from lapex.support.registry import METHODS, PROBLEMS, Entry

BOSTON_SHAPE = (380, 13, 1)
"""Boston's rows, inputs and targets. The estimate of cost uses this shape for every problem."""


class PrepareData(Stage):
    kind, script = "data", "regression/prepare_data.py"

    def spec(self) -> DataSpec:
        return DataSpec(problem=self.file.problem)

    def entries(self) -> list[Entry]:
        return [PROBLEMS[self.file.problem]]

    def priority(self) -> int:
        return 60


class TrainEstimator(Stage):
    kind, script = "predictions", "regression/train_estimator.py"

    def spec(self) -> TrainingSpec:
        problem, method, config = self.file.problem, self.file.method, self.call.config
        if problem == UCI_BENCHMARK:
            estimator = config.compare.estimator.for_method(method)
        else:
            estimator = config.regression.estimator_for(problem, method)
        return TrainingSpec(
            problem=problem, method=method, estimator=estimator, as_is=problem != UCI_BENCHMARK
        )

    def entries(self) -> list[Entry]:
        return [METHODS[self.file.method]]

    def sources(self) -> list[Stage]:
        return [PrepareData(self.call, replace(self.file, explorer="", stage="data"))]

    def estimated_seconds(self, rates: Rates) -> float:
        spec = self.spec()
        return len(self.seeds()) * cost.fit_seconds(
            spec.estimator, spec.method, *BOSTON_SHAPE, rates
        )

    def priority(self) -> int:
        return 50


class Metrics(TrainEstimator):
    """The second file that a job of `TrainEstimator` writes."""

    kind = "metrics"


class IllustrateCurvature(TrainEstimator):
    kind, script = "curvature", "regression/illustrate_curvature.py"

    def is_selected(self, selection: Selection) -> bool:
        return True


class CompareCurvatures(TrainEstimator):
    kind, script = "curvature_choices", "regression/compare_curvatures.py"

    def spec(self) -> TrainingSpec:
        """laplace-torch is used here only for full curvature, so these jobs use our own backend."""
        return super().spec().changed(estimator={"backend": "lapex"})
