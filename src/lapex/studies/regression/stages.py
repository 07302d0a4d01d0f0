"""The stages of chapter 3. They are cheap, so they run before those of chapter 4."""

from dataclasses import replace
from typing import Any

from lapex.pipeline import costs
from lapex.pipeline.selection import Selection
from lapex.pipeline.stage import Stage
from lapex.registry import METHODS, PROBLEMS, UCI_BENCHMARK, Entry

BOSTON_SHAPE = (380, 13, 1)
"""Boston's rows, inputs and targets. The cost estimate uses this shape for every problem."""


class PrepareData(Stage):
    kind, script = "data", "regression/prepare_data.py"

    def settings(self) -> dict[str, Any]:
        return {"problem": self.file.problem}

    def entries(self) -> list[Entry]:
        return [PROBLEMS[self.file.problem]]

    def priority(self) -> int:
        return 60


class TrainEstimator(Stage):
    kind, script = "predictions", "regression/train_estimator.py"

    def settings(self) -> dict[str, Any]:
        problem, method, config = self.file.problem, self.file.method, self.call.config
        estimator = config.regression.estimator_for(problem, method)
        if problem == UCI_BENCHMARK:
            estimator = config.compare.estimator.used_by(method)
        return {"problem": problem, "method": method, "utility": "", "estimator": estimator}

    def entries(self) -> list[Entry]:
        return [METHODS[self.file.method]]

    def sources(self) -> list[Stage]:
        return [PrepareData(self.call, replace(self.file, explorer="", stage="data"))]

    def seconds(self, rates: costs.Rates) -> float:
        return costs.regression_seconds(self.settings(), len(self.seeds()), BOSTON_SHAPE, rates)

    def priority(self) -> int:
        return 50


class IllustrateCurvature(TrainEstimator):
    kind, script = "curvature", "regression/illustrate_curvature.py"

    def seconds(self, rates: costs.Rates) -> float:
        return costs.START_SECONDS

    def is_selected(self, selection: Selection) -> bool:
        return True


class CompareCurvatures(TrainEstimator):
    kind, script = "curvature_choices", "regression/compare_curvatures.py"

    def settings(self) -> dict[str, Any]:
        """laplace-torch is used here only for full curvature, so these jobs use our own backend."""
        settings = super().settings()
        return settings | {"estimator": settings["estimator"] | {"backend": "lapex"}}


class ComputeMetrics(Stage):
    kind, script = "metrics", "regression/compute_metrics.py"

    def settings(self) -> dict[str, Any]:
        return self.sources()[0].settings()

    def sources(self) -> list[Stage]:
        return [TrainEstimator(self.call, replace(self.file, stage="predictions"))]

    def priority(self) -> int:
        return 60
