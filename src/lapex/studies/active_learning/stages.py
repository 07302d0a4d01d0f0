"""The stages of active learning."""

from dataclasses import replace

from lapex.pipeline.stage import Stage
from lapex.studies.active_learning.settings import ActiveLearningSettings
from lapex.studies.active_learning.specs import LearningSpec, PoolsSpec
from lapex.support.registry import METHODS, Entry


class PreparePools(Stage):
    kind, script = "pools", "active_learning/prepare_pools.py"

    def spec(self) -> PoolsSpec:
        study: ActiveLearningSettings = self.call.config.active_learning
        return PoolsSpec(problems=study.problems, simulated_rows=study.simulated_rows)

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

    def spec(self) -> LearningSpec:
        return LearningSpec(
            **dict(self.pools.spec()),
            problem=self.file.problem,
            method=self.file.method,
            utility=self.file.option,
            schedule=self.study.schedule,
            estimator=self.study.estimator.for_method(self.file.method),
        )

    def entries(self) -> list[Entry]:
        return [METHODS[self.file.method]]

    def sources(self) -> list[Stage]:
        return [self.pools]
