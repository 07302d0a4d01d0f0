"""The stages of active learning."""

from dataclasses import replace
from typing import Any

from lapex.pipeline import costs
from lapex.pipeline.stage import Stage
from lapex.registry import METHODS, Entry
from lapex.studies.active_learning.settings import ActiveLearningSettings

INPUTS = 13
"""The number of inputs that the estimate of cost assumes."""
SELECT_SECONDS = 0.3
"""About how long `select` takes with a Laplace posterior."""


class PreparePools(Stage):
    kind, script = "pools", "active_learning/prepare_pools.py"

    def settings(self) -> dict[str, Any]:
        study: ActiveLearningSettings = self.call.config.active_learning
        return {"problems": list(study.problems), "simulated_rows": study.simulated_rows}

    def priority(self) -> int:
        return 60


class LearnActively(Stage):
    kind, script = "curves", "active_learning/learn_actively.py"

    @property
    def study(self) -> ActiveLearningSettings:
        return self.call.config.active_learning

    @property
    def pools(self) -> PreparePools:
        return PreparePools(self.call, replace(self.file, explorer="", stage=PreparePools.kind))

    def settings(self) -> dict[str, Any]:
        """The job's settings. The strategy is stored in the `utility` field."""
        file = self.file
        return {
            "problem": file.problem,
            "method": file.method,
            "utility": file.utility,
            **self.pools.settings(),
            "schedule": self.study.schedule.model_dump(),
            "estimator": self.study.estimator.used_by(file.method),
        }

    def entries(self) -> list[Entry]:
        return [METHODS[self.file.method]]

    def sources(self) -> list[Stage]:
        return [self.pools]

    def seconds(self, rates: costs.Rates) -> float:
        method, schedule = self.file.method, self.study.schedule
        model = self.settings()["estimator"]
        curve = sum(
            costs.fit_seconds(model, method, n, INPUTS, 1, rates) for n in schedule.labelled
        )
        if self.file.utility == "select" and METHODS[method].family == "Laplace":
            curve += schedule.rounds * SELECT_SECONDS
        return costs.START_SECONDS + len(self.seeds()) * len(self.study.problems) * curve
